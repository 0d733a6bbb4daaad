using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    [Flags]
    public enum TileTraits
    {
        None = 0,
        Walkable = Ows.OWS_TILE_WALKABLE,
        Swimmable = Ows.OWS_TILE_SWIMMABLE,
        Flyable = Ows.OWS_TILE_FLYABLE,
        Jumpable = Ows.OWS_TILE_JUMPABLE,
        Transformable = Ows.OWS_TILE_TRANSFORMABLE,
        /// <summary>This bit and those above it are the game's own.</summary>
        FirstGameFlag = Ows.OWS_TILE_FIRST_GAME_FLAG,
    }

    [Flags]
    public enum TileFlips : byte
    {
        None = 0,
        X = Ows.OWS_FLIP_X,
        Y = Ows.OWS_FLIP_Y,
        Diagonal = Ows.OWS_FLIP_DIAGONAL,
        Hex120 = Ows.OWS_FLIP_HEX_120,
    }

    public enum TileEditKind
    {
        Replace = Ows.OWS_TILE_REPLACE,
        Push = Ows.OWS_TILE_PUSH,
        Pop = Ows.OWS_TILE_POP,
        Clear = Ows.OWS_TILE_CLEAR,
    }

    /// <summary>One tile of a stack, laid out as ows_tile.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct GridTile
    {
        public int Id;
        public TileTraits Flags;
        public short OffsetX, OffsetY, OffsetZ;
        public TileFlips Flips;
        readonly byte reserved;

        public GridTile(int id, TileTraits flags = TileTraits.None) : this() { Id = id; Flags = flags; }
    }

    /// <summary>Laid out as ows_tile_edit.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct TileEdit
    {
        public int X, Y, Z;
        public TileEditKind Kind;
        public GridTile Tile;
        readonly uint reserved;
    }

    /// <summary>Positions in a tile layer, across any chunk borders. In its arrays x runs fastest.</summary>
    public struct TileBox
    {
        public int X, Y, Z, SizeX, SizeY, SizeZ;

        public TileBox(int x, int y, int sizeX, int sizeY) : this(x, y, 0, sizeX, sizeY, 1) { }

        public TileBox(int x, int y, int z, int sizeX, int sizeY, int sizeZ)
        {
            X = x; Y = y; Z = z;
            SizeX = sizeX; SizeY = sizeY; SizeZ = sizeZ;
        }

        internal double Rows => (double)SizeY * SizeZ;
    }
}
