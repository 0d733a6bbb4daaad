using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    public partial struct LayerStats
    {
        /// <summary>The layer's part of a pool's UsedBytes.</summary>
        public unsafe long GetPoolBytes(int pool)
        {
            if (pool < 0 || pool >= Ows.OWS_MAX_POOLS) throw new ArgumentOutOfRangeException(nameof(pool));
            ows_layer_stats raw = Raw;
            return (long)raw.pool_bytes[pool];
        }
    }

    /// <summary>What one observer holds and lacks, as ows_observer_entry.</summary>
    public struct ObserverEntry
    {
        /// <summary>As Observer.Id.</summary>
        public ulong Id;
        public string Name;
        public Double3 Position;
        public int Space;
        public Readiness Readiness;
        public long RequiredCells, MissingCells, WantedCells, MissingWantedCells, UsableChunks, UsableBytes;

        internal static unsafe ObserverEntry Of(ows_observer_entry* raw) => new ObserverEntry
        {
            Id = raw->observer,
            Name = Utf8.Read(raw->name),
            Position = *(Double3*)raw->position,
            Space = (int)raw->space,
            Readiness = (Readiness)raw->readiness,
            RequiredCells = (long)raw->required_cells,
            MissingCells = (long)raw->missing_cells,
            WantedCells = (long)raw->wanted_cells,
            MissingWantedCells = (long)raw->missing_wanted_cells,
            UsableChunks = (long)raw->usable_chunks,
            UsableBytes = (long)raw->usable_bytes,
        };
    }

    /// <summary>Which cells to list, as ows_cell_query. The default is all that are wanted or in memory.</summary>
    public struct CellQuery
    {
        /// <summary>The box, inclusive in each field. Null is no bound.</summary>
        public ChunkKey? Min, Max;
        /// <summary>The Id of the observer whose windows alone count, or 0.</summary>
        public ulong Observer;
        public bool Required;
        /// <summary>Only wanted cells that are neither usable nor known to be absent.</summary>
        public bool Missing;

        internal unsafe ows_cell_query ToRaw()
        {
            const int low = int.MinValue, high = int.MaxValue;
            var last = new ChunkKey(high, high, high, Ows.OWS_ASSET_LAYER, Ows.OWS_MAX_SPACES, Ows.OWS_MAX_LODS - 1);
            return new ows_cell_query
            {
                struct_size = (uint)sizeof(ows_cell_query),
                flags = (uint)((Required ? Ows.OWS_CELLS_REQUIRED : 0) | (Missing ? Ows.OWS_CELLS_MISSING : 0)),
                min = (Min ?? new ChunkKey(low, low, low)).Raw,
                max = (Max ?? last).Raw,
                observer = Observer,
            };
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct CellEntry
    {
        public ChunkKey Key;
        public ChunkState State;
        /// <summary>What it takes, or will take, in the budget. 0 while that is unknown.</summary>
        public int Size;
        readonly ulong reserved;
    }

    // For debug overlays, plots and recordings.
    public sealed unsafe partial class World
    {
        /// <summary>Of the last Update. A world times its updates from the first reading on, which is zeros.</summary>
        public PhaseTimes PhaseTimes
        {
            get
            {
                var raw = new ows_phase_times { struct_size = (uint)sizeof(ows_phase_times) };
                ows_error error;
                Check.Ok(Ows.ows_world_get_phase_times(Handle, &raw, &error), &error);
                return new PhaseTimes { Raw = raw };
            }
        }

        /// <summary>Records the game for `owstream replay`.</summary>
        public void StartRecording(string path) => SetRecording(path ?? "");

        public void StopRecording() => SetRecording(null);

        /// <summary>Writes down what happens, for `owstream report`.</summary>
        public void StartTrace(string path) => SetTrace(path ?? "");

        public void StopTrace() => SetTrace(null);

        void SetTrace(string path)
        {
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_world_set_trace(Handle, scratch.Text(path), &error), &error);
        }

        void SetRecording(string path)
        {
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_world_set_recording(Handle, scratch.Text(path), &error), &error);
        }

        /// <summary>Of a layer, or of AssetLayer.</summary>
        public LayerStats GetLayerStats(int layer)
        {
            var raw = new ows_layer_stats { struct_size = (uint)sizeof(ows_layer_stats) };
            ows_error error;
            Check.Ok(Ows.ows_layer_get_stats(Handle, (uint)layer, &raw, &error), &error);
            return new LayerStats { Raw = raw };
        }

        /// <summary>Writes what fits of the observers, and returns how many there are.</summary>
        public int ListObservers(Span<ObserverEntry> entries)
        {
            uint count = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
            {
                var raw = (ows_observer_entry*)scratch.Allocate(checked(entries.Length * sizeof(ows_observer_entry)));
                Check.Ok(Ows.ows_observer_list(Handle, raw, (uint)entries.Length, &count, &error), &error);
                for (int i = 0; i < Math.Min(count, entries.Length); ++i) entries[i] = ObserverEntry.Of(raw + i);
            }
            GC.KeepAlive(this);
            return (int)count;
        }

        /// <summary>Writes what fits of the cells, in no order, and returns how many there are.</summary>
        public int ListCells(CellQuery query, Span<CellEntry> entries)
        {
            ows_cell_query raw = query.ToRaw();
            uint count = 0, room = (uint)entries.Length;
            ows_error error;
            fixed (CellEntry* found = &MemoryMarshal.GetReference(entries))
                Check.Ok(Ows.ows_cell_list(Handle, &raw, (ows_cell_entry*)found, room, &count, &error), &error);
            return checked((int)count);
        }
    }
}
