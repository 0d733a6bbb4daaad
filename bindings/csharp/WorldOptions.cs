using System;
using System.IO;
using Owstream.Native;

namespace Owstream
{
    /// <summary>Builds what the game needs from a chunk or an asset, such as a mesh. It may return null.</summary>
    public delegate object ChunkPreparer(ChunkKey key, ReadOnlySpan<byte> data);

    /// <summary>Must write each of these marked chunks to the world.</summary>
    public delegate void MarkedChunksWriter(ReadOnlySpan<ChunkKey> keys);

    /// <summary>As ows_world_desc and ows_http_desc, but null asks for the default, and 0 means zero.</summary>
    public sealed class WorldOptions
    {
        /// <summary>A pack or a folder of slices, or the http or https URL of one.</summary>
        public string Path;
        public string[] Patches;
        /// <summary>Path may be a patch, to be described by itself.</summary>
        public bool WithoutBase;
        /// <summary>A file, or a postgresql:// URL.</summary>
        public string Save, Snapshot;
        /// <summary>Unless it is zero, the world is one of several servers on its save. See World.SetLease.</summary>
        public Double3 ZoneSize;
        public string ServerName;
        public double? LeaseS;
        /// <summary>Looks at Save as of one frame, even while another process plays it. Changes are refused.</summary>
        public bool ReadOnly;
        /// <summary>Opens what is left of a damaged save or snapshot. SaveDamaged events name the loss.</summary>
        public bool Salvage;
        public long? BudgetBytes, TotalLimitBytes, WriteHeadroomBytes, IndexCacheBytes;
        public double? HysteresisCells, HysteresisS, CommitIntervalS, LookaheadS;
        /// <summary>With 0 there are no threads: Update does the reads itself, and blocks on them.</summary>
        public int? Workers;
        /// <summary>The most requests that sources and the streams of OpenFile have open at once.</summary>
        public int? MaxRequests;
        public ulong Seed;

        /// <summary>Each is "Name: value".</summary>
        public string[] HttpHeaders;
        public string HttpCache, HttpCaFile;
        public long? HttpCacheBytes;
        public double? HttpTimeoutS;

        /// <summary>Is told what is notable, on the thread that calls the world. It must not call the world.</summary>
        public Action<LogLevel, string> OnLog;
        /// <summary>For a profiler; set both or neither. They run on workers too, and must not call the world.</summary>
        public Action<string> OnZoneBegin, OnZoneEnd;
        /// <summary>Runs on a worker before each load or change. Its result is WorldEvent.Prepared.</summary>
        public ChunkPreparer Prepare;
        /// <summary>Takes back each result of Prepare but null exactly once. It must not call the world.</summary>
        public Action<ChunkKey, object> Dispose;
        /// <summary>Runs just before a commit, on the thread that calls the world. See World.Mark.</summary>
        public MarkedChunksWriter OnMarked;
        /// <summary>
        /// Opens the packs in place of the disk, on any thread. It gives a stream that can seek, or null for a folder
        /// or a file that is not there.
        /// </summary>
        public Func<string, Stream> OpenFile;
        /// <summary>Seconds on a steady clock, read from any thread, for simulation.</summary>
        public Func<double> Clock;
        /// <summary>Reports the conversion of an old save, or the copying of Snapshot. It may throw to stop.</summary>
        public Action<long, long> OnProgress;

        internal WorldOptions Copy() => (WorldOptions)MemberwiseClone();

        internal unsafe WorldHandle Open(Callbacks callbacks, WorldHooks hooks, Requests requests)
        {
            using (var scratch = Scratch.Begin())
            {
                var http = new ows_http_desc
                {
                    struct_size = (uint)sizeof(ows_http_desc),
                    cache = scratch.Text(HttpCache),
                    cache_bytes = checked((ulong)(HttpCacheBytes ?? 0)),
                    ca_file = scratch.Text(HttpCaFile),
                    timeout_s = HttpTimeoutS ?? 0,
                };
                http.headers = scratch.Texts(HttpHeaders, out http.header_count);
                var desc = new ows_world_desc
                {
                    struct_size = (uint)sizeof(ows_world_desc),
                    path = scratch.Text(Path),
                    save = scratch.Text(Save),
                    snapshot = scratch.Text(Snapshot),
                    save_flags = (uint)((ReadOnly ? Ows.OWS_SAVE_READ_ONLY : 0) | (Salvage ? Ows.OWS_SAVE_SALVAGE : 0)),
                    pack_flags = (uint)(WithoutBase ? Ows.OWS_OPEN_WITHOUT_BASE : 0),
                    budget_bytes = checked((ulong)(BudgetBytes ?? 0)),
                    total_limit_bytes = checked((ulong)(TotalLimitBytes ?? 0)),
                    write_headroom_bytes = checked((ulong)(WriteHeadroomBytes ?? 0)),
                    index_cache_bytes = checked((ulong)(IndexCacheBytes ?? 0)),
                    hysteresis_cells = Check.ZeroAsNone(HysteresisCells),
                    hysteresis_s = Check.ZeroAsNone(HysteresisS),
                    commit_interval_s = Check.ZeroAsNone(CommitIntervalS),
                    lookahead_s = Check.ZeroAsNone(LookaheadS),
                    workers = (int)Check.ZeroAsNone(Workers),
                    max_requests = checked((uint)(MaxRequests ?? 0)),
                    seed = Seed,
                    http = &http,
                    server_name = scratch.Text(ServerName),
                    lease_s = LeaseS ?? 0,
                };
                *(Double3*)desc.zone_size = ZoneSize;
                desc.patches = scratch.Texts(Patches, out desc.patch_count);
                hooks.PlugInto(&desc);
                ows_file_reader reader;
                if (OpenFile != null)
                {
                    reader = callbacks.Keep(new FileHook(callbacks, requests, OpenFile)).ToRaw();
                    desc.file_reader = &reader;
                }
                ows_error error;
                callbacks.Explain(Ows.ows_world_open(&desc, out WorldHandle handle, &error), &error);
                handle.Kept = callbacks;
                handle.BeforeRelease = () => requests.SetClosing(true);
                return handle;
            }
        }
    }
}
