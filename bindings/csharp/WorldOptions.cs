using System;
using Owstream.Native;

namespace Owstream
{
    /// <summary>As ows_world_desc and ows_http_desc, but null asks for the default, and 0 means zero.</summary>
    public sealed class WorldOptions
    {
        /// <summary>A pack or a folder of slices, or the http or https URL of one.</summary>
        public string Path;
        public string[] Patches;
        /// <summary>Path may be a patch, to be described by itself.</summary>
        public bool WithoutBase;
        public string Save, Snapshot;
        /// <summary>Looks at Save as of one frame, even while another process plays it. Changes are refused.</summary>
        public bool ReadOnly;
        /// <summary>Opens what is left of a damaged save or snapshot. SaveDamaged events name the loss.</summary>
        public bool Salvage;
        public long? BudgetBytes, TotalLimitBytes, WriteHeadroomBytes, IndexCacheBytes;
        public double? HysteresisCells, HysteresisS, CommitIntervalS, LookaheadS;
        /// <summary>With 0 there are no threads: Update does the reads itself, and blocks on them.</summary>
        public int? Workers;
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

        internal unsafe WorldHandle Open(Watchers watchers)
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
                    seed = Seed,
                    http = &http,
                };
                desc.patches = scratch.Texts(Patches, out desc.patch_count);
                watchers.PlugInto(&desc);
                ows_error error;
                Check.Ok(Ows.ows_world_open(&desc, out WorldHandle handle, &error), &error);
                return handle;
            }
        }
    }
}
