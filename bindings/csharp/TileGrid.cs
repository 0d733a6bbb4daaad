using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>One tile layer in one space, in absolute tile coordinates. Reads see edits at once.</summary>
    public sealed unsafe class TileGrid
    {
        /// <summary>In a copied plane, in place of a value.</summary>
        public const int Empty = Ows.OWS_TILE_EMPTY, NotLoaded = Ows.OWS_TILE_NOT_LOADED;

        readonly World world;
        readonly int chunkX, chunkY, chunkZ;
        // Null unless the grid is from WorldScope.Tiles.
        WorldScope scope;

        /// <summary>Finds a tile layer by its name.</summary>
        public TileGrid(World world, string layer, int space = 0)
        {
            this.world = world;
            Layer = world.FindLayer(layer);
            Space = space;
            var desc = new ows_tile_layer_desc { struct_size = (uint)sizeof(ows_tile_layer_desc) };
            ows_error error;
            Check.Ok(Ows.ows_tile_layer_get_desc(world.Handle, (uint)Layer, &desc, &error), &error);
            TileSize = *(Double3*)desc.tile_size;
            chunkX = (int)desc.chunk_tiles[0];
            chunkY = (int)desc.chunk_tiles[1];
            chunkZ = (int)desc.chunk_tiles[2];
        }

        public int Layer { get; }
        public int Space { get; private set; }
        public Double3 TileSize { get; }

        /// <summary>The positions that a chunk holds: what to draw again at its Load or Change.</summary>
        public TileBox BoxOf(ChunkKey key) =>
            checked(new TileBox(key.X * chunkX, key.Y * chunkY, key.Z * chunkZ, chunkX, chunkY, chunkZ));

        /// <summary>Copies what fits of a stack, bottom first. Returns how many tiles it has, or NotLoaded.</summary>
        public int Get(int x, int y, int z, Span<GridTile> stack)
        {
            uint depth = 0;
            fixed (GridTile* tiles = &MemoryMarshal.GetReference(stack))
            {
                ows_error error;
                uint space = (uint)Space, layer = (uint)Layer, room = (uint)stack.Length;
                int status = scope == null
                    ? Ows.ows_tile_get(world.Handle, space, layer, x, y, z, (ows_tile*)tiles, room, &depth, &error)
                    : Ows.ows_scope_get_tile(scope.Raw, space, layer, x, y, z, (ows_tile*)tiles, room, &depth, &error);
                if (status == Ows.OWS_ERROR_NOT_LOADED) return NotLoaded;
                Ok(status, &error);
            }
            return (int)depth;
        }

        /// <summary>Copies one field of the tiles at one depth of their stacks.</summary>
        public void Copy(TileBox box, Span<int> values, TilePlane plane = TilePlane.Id, int depth = 0)
        {
            ows_tile_box raw = ToRaw(box);
            Check.Room(values.Length, box.Rows * box.SizeX, nameof(values));
            ows_error error;
            fixed (int* target = &MemoryMarshal.GetReference(values))
            {
                int status = scope == null
                    ? Ows.ows_tile_copy(world.Handle, &raw, (uint)plane, (uint)depth, target, &error)
                    : Ows.ows_scope_copy_tiles(scope.Raw, &raw, (uint)plane, (uint)depth, target, &error);
                Ok(status, &error);
            }
        }

        /// <summary>Sets a bit where the way is blocked or not loaded. Each row is padded to whole bytes.</summary>
        public void CopyCollisions(TileBox box, Span<byte> bits, TileTraits passable = TileTraits.Walkable)
        {
            ows_tile_box raw = ToRaw(box);
            Check.Room(bits.Length, box.Rows * ((box.SizeX + 7L) / 8), nameof(bits));
            ows_error error;
            fixed (byte* target = &MemoryMarshal.GetReference(bits))
                Check.Ok(Ows.ows_tile_copy_collisions(WholeWorld, &raw, (uint)passable, target, &error), &error);
        }

        public void Set(int x, int y, int z, GridTile tile, TileEditKind kind = TileEditKind.Replace)
        {
            var edit = new TileEdit { X = x, Y = y, Z = z, Kind = kind, Tile = tile };
            Set(new ReadOnlySpan<TileEdit>(&edit, 1));
        }

        /// <summary>Applies all these edits, in order, or none of them.</summary>
        public void Set(ReadOnlySpan<TileEdit> edits)
        {
            ows_error error;
            fixed (TileEdit* first = &MemoryMarshal.GetReference(edits))
            {
                uint space = (uint)Space, layer = (uint)Layer, count = (uint)edits.Length;
                int status = scope == null
                    ? Ows.ows_tile_set(world.Handle, space, layer, (ows_tile_edit*)first, count, &error)
                    : Ows.ows_scope_set_tiles(scope.Raw, space, layer, (ows_tile_edit*)first, count, &error);
                Ok(status, &error);
            }
        }

        /// <summary>Replaces each stack with one tile, or with none for Empty. NotLoaded leaves it as it is.</summary>
        public void Fill(TileBox box, ReadOnlySpan<int> ids, ReadOnlySpan<int> flags = default)
        {
            ows_tile_box raw = ToRaw(box);
            Check.Room(ids.Length, box.Rows * box.SizeX, nameof(ids));
            if (!flags.IsEmpty) Check.Room(flags.Length, box.Rows * box.SizeX, nameof(flags));
            ows_error error;
            fixed (int* first = &MemoryMarshal.GetReference(ids))
            fixed (int* traits = &MemoryMarshal.GetReference(flags))
            {
                int status = scope == null
                    ? Ows.ows_tile_fill(world.Handle, &raw, first, flags.IsEmpty ? null : traits, &error)
                    : Ows.ows_scope_fill_tiles(scope.Raw, &raw, first, flags.IsEmpty ? null : traits, &error);
                Ok(status, &error);
            }
        }

        /// <summary>Copies one chunk's tiles, resident or not, as the pushes that would make them. It blocks.</summary>
        public TileEdit[] ReadCell(int x, int y, int z = 0)
        {
            var cell = new ChunkKey(x, y, z, Layer, Space);
            ows_tile_edit* pushes = null;
            uint count = 0;
            ows_error error;
            world.Callbacks.Explain(Ows.ows_tile_read_cell(WholeWorld, &cell.Raw, &pushes, &count, &error), &error);
            TileEdit[] copy = new ReadOnlySpan<TileEdit>(pushes, (int)count).ToArray();
            GC.KeepAlive(world);
            return copy;
        }

        internal TileGrid In(WorldScope scope, int space)
        {
            var grid = (TileGrid)MemberwiseClone();
            grid.scope = scope;
            grid.Space = space;
            return grid;
        }

        internal static ows_tile_layer_desc Describe(
            Scratch scratch, string name, Double3 tileSize, int x, int y, int z)
        {
            var desc = new ows_tile_layer_desc { struct_size = (uint)sizeof(ows_tile_layer_desc) };
            desc.name = scratch.Text(name);
            *(Double3*)desc.tile_size = tileSize;
            desc.chunk_tiles[0] = (uint)x;
            desc.chunk_tiles[1] = (uint)y;
            desc.chunk_tiles[2] = (uint)z;
            return desc;
        }

        WorldHandle WholeWorld =>
            scope == null ? world.Handle : throw new NotSupportedException("A scope has only Get, Copy, Set and Fill.");

        // A lock's finalizer must not run during the call.
        void Ok(int status, ows_error* error)
        {
            GC.KeepAlive(scope);
            Check.Ok(status, error);
        }

        ows_tile_box ToRaw(TileBox box)
        {
            if ((box.SizeX | box.SizeY | box.SizeZ) < 0) throw new ArgumentException("Negative size.", nameof(box));
            var raw = new ows_tile_box { space = (uint)Space, layer = (uint)Layer };
            raw.min[0] = box.X;
            raw.min[1] = box.Y;
            raw.min[2] = box.Z;
            raw.size[0] = (uint)box.SizeX;
            raw.size[1] = (uint)box.SizeY;
            raw.size[2] = (uint)box.SizeZ;
            return raw;
        }
    }
}
