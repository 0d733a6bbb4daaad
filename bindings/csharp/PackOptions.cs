using System;
using System.Collections.Generic;
using Owstream.Native;

namespace Owstream
{
    /// <summary>As ows_pack_desc, but null asks for the default, and 0 means zero.</summary>
    public struct PackOptions
    {
        /// <summary>The world's identity: a save opens only on a world of the same name.</summary>
        public string Name;
        public byte[] Metadata;
        /// <summary>The zstd level, from 1 to 22, or 0 for none. Default: 9.</summary>
        public int? Compression;
        /// <summary>The path becomes a folder of slices, each this many cells of the first layer wide.</summary>
        public int? SliceCells;
        /// <summary>An earlier version, perhaps at the same path. What is unchanged keeps its bytes.</summary>
        public string Base;
        /// <summary>Default: one for each core. The pack does not depend on it.</summary>
        public int? Threads;
        /// <summary>Gets the work done and the total. If it throws, the work stops, and an old file stays.</summary>
        public Action<long, long> OnProgress;

        internal unsafe ows_pack_desc ToRaw(Scratch scratch, string path, ProgressRelay relay)
        {
            if (Compression < 0) throw new ArgumentOutOfRangeException("compression");
            return new ows_pack_desc
            {
                struct_size = (uint)sizeof(ows_pack_desc),
                path = scratch.Text(path),
                name = scratch.Text(Name),
                metadata = Metadata == null ? null : scratch.Bytes(Metadata),
                metadata_size = (ulong)(Metadata?.Length ?? 0),
                compression = (int)Check.ZeroAsNone(Compression),
                slice_cells = checked((uint)(SliceCells ?? 0)),
                @base = scratch.Text(Base),
                threads = Check.Threads(Threads),
                on_progress = relay.OnProgress,
                user = relay.User,
            };
        }
    }

    /// <summary>As ows_pack_layer_desc.</summary>
    public struct PackLayerOptions
    {
        /// <summary>Names what the chunks hold.</summary>
        public string Format;
        public byte[] Metadata;
        /// <summary>If chunks are grids of numbers, these help compression.</summary>
        public int ElementBytes, RowElements;
        /// <summary>In a new game.</summary>
        public LayerState State;
        /// <summary>For entities: each streams by its bounds and Distance.</summary>
        public bool ByBounds;

        internal unsafe ows_pack_layer_desc ToRaw(Scratch scratch, string name, Double3 cellSize)
        {
            var raw = new ows_pack_layer_desc
            {
                struct_size = (uint)sizeof(ows_pack_layer_desc),
                name = scratch.Text(name),
                format = scratch.Text(Format),
                metadata = Metadata == null ? null : scratch.Bytes(Metadata),
                metadata_size = (ulong)(Metadata?.Length ?? 0),
                element_bytes = (uint)ElementBytes,
                row_elements = (uint)RowElements,
                flags = Check.Flag(ByBounds, Ows.OWS_LAYER_BY_BOUNDS),
                state = (uint)State,
            };
            *(Double3*)raw.cell_size = cellSize;
            return raw;
        }
    }

    static unsafe class PoolCosts
    {
        public static ows_pool_cost* ToRaw(Scratch scratch, IReadOnlyDictionary<string, long> costs, out ulong count)
        {
            count = 0;
            if (costs == null) return null;
            var listed = new List<KeyValuePair<string, long>>(costs);
            var raw = (ows_pool_cost*)scratch.Allocate(checked(listed.Count * sizeof(ows_pool_cost)));
            foreach (KeyValuePair<string, long> cost in listed)
                raw[count++] = new ows_pool_cost { pool = scratch.Text(cost.Key), bytes = checked((ulong)cost.Value) };
            return raw;
        }
    }
}
