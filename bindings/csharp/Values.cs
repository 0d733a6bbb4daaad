using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>A position or a size in world units.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Double3
    {
        public double X, Y, Z;

        public Double3(double x, double y, double z = 0) { X = x; Y = y; Z = z; }

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>A position relative to the floating origin, laid out like the Vector3 of Unity and of Godot.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Float3
    {
        public float X, Y, Z;

        public Float3(float x, float y, float z = 0) { X = x; Y = y; Z = z; }

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>Names one chunk, and serves as the key of a Dictionary.</summary>
    public struct ChunkKey : IEquatable<ChunkKey>
    {
        internal ows_key Raw;

        public ChunkKey(int x, int y, int z = 0, int layer = 0, int space = 0, int lod = 0)
        {
            Raw = checked(
                new ows_key { x = x, y = y, z = z, layer = (byte)layer, space = (ushort)space, lod = (byte)lod });
        }

        public int X => Raw.x;
        public int Y => Raw.y;
        public int Z => Raw.z;
        public int Layer => Raw.layer;
        public int Space => Raw.space;
        public int Lod => Raw.lod;

        int Grid => Space << 16 | Layer << 8 | Lod;

        public bool Equals(ChunkKey other) => X == other.X && Y == other.Y && Z == other.Z && Grid == other.Grid;
        public override bool Equals(object other) => other is ChunkKey key && Equals(key);
        public override int GetHashCode() => unchecked(((X * 73856093 + Y) * 19349663 + Z) * 83492791 + Grid);
        public override string ToString() => $"({X}, {Y}, {Z}) in layer {Layer}, space {Space}, level {Lod}";
        public static bool operator ==(ChunkKey a, ChunkKey b) => a.Equals(b);
        public static bool operator !=(ChunkKey a, ChunkKey b) => !a.Equals(b);
    }

    public struct LayerInfo
    {
        public string Name, Format;
        public Double3 CellSize;
        public int LodCount;
        public byte[] Metadata;
        /// <summary>The box round the packs' level 0 cells, inclusive. Without any, MinCell is the greater.</summary>
        public ChunkKey MinCell, MaxCell;
        public bool ByBounds;
        /// <summary>A switch that is under way does not count.</summary>
        public LayerState State;
    }

    public struct SpaceInfo
    {
        public string Name;
        /// <summary>The box round the packs' cells, in world units.</summary>
        public Double3 Min, Max;
    }

    public struct AssetInfo
    {
        public string Name;
        public long Size;
        /// <summary>In its pack, checksum included.</summary>
        public long StoredSize;
        /// <summary>Those that it needs.</summary>
        public string[] Assets;
        /// <summary>Its pack says that it stays loaded.</summary>
        public bool IsResident;
        /// <summary>A mount has removed it, or the pack that holds it is not open.</summary>
        public bool IsGone;
    }

    public struct ChunkInfo
    {
        public ChunkState State;
        /// <summary>Why it is, or is not, in memory.</summary>
        public string Reason;
        /// <summary>As in events, but as it is now.</summary>
        public ulong Urgency;
        /// <summary>The observers whose window, or whose required part, holds it.</summary>
        public int WantedBy, RequiredBy;
        public long Size, HostBytes;
        public object Prepared;
    }

    /// <summary>A one-way link. An observer that nears it has the far side read ahead.</summary>
    public struct Portal
    {
        public Double3 From, To;
        public int FromSpace, ToSpace;
        /// <summary>How near counts. 0 is the observer's radius.</summary>
        public double Radius;

        internal unsafe ows_portal ToRaw()
        {
            var raw = new ows_portal { from_space = (uint)FromSpace, to_space = (uint)ToSpace, radius = Radius };
            *(Double3*)raw.from = From;
            *(Double3*)raw.to = To;
            return raw;
        }
    }
}
