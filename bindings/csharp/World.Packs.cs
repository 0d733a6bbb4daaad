using System;
using Owstream.Native;

namespace Owstream
{
    /// <summary>One pack as it is stored.</summary>
    public struct PackInfo
    {
        public string Path;
        /// <summary>Identifies the stack that ends with this pack.</summary>
        public ulong Version;
        /// <summary>The version that it opens over. Null unless it is an update, like BaseName.</summary>
        public ulong? BaseVersion;
        public string BaseName;
        /// <summary>Of all its files. A sliced pack of release 1.0.0 counts only its index.</summary>
        public long Bytes;
        /// <summary>The counts and sizes of ows_pack_info.</summary>
        public PackTotals Totals;
        /// <summary>Null for a pack of release 1.0.0, and for a single slice.</summary>
        public PackLevel[] Levels;
    }

    // The world's packs as files.
    public sealed unsafe partial class World
    {
        /// <summary>The first pack, its patches, and what has been mounted.</summary>
        public int PackCount => (int)Info.pack_count;

        public PackInfo GetPack(int pack)
        {
            var raw = new ows_pack_info { struct_size = (uint)sizeof(ows_pack_info) };
            ows_error error;
            Check.Ok(Ows.ows_world_get_pack_info(Handle, (uint)pack, &raw, &error), &error);
            bool isUpdate = (raw.flags & Ows.OWS_PACK_IS_UPDATE) != 0;
            PackLevel[] levels = (raw.flags & Ows.OWS_PACK_HAS_TOTALS) == 0 ? null : new PackLevel[raw.level_count];
            for (int i = 0; i < levels?.Length; ++i) levels[i].Raw = raw.levels[i];
            var info = new PackInfo
            {
                Totals = new PackTotals { Raw = raw },
                Levels = levels,
                Path = Utf8.Read(raw.path),
                Version = raw.version,
                BaseVersion = isUpdate ? raw.base_version : (ulong?)null,
                BaseName = isUpdate ? Utf8.Read(raw.base_name) : null,
                Bytes = (long)(raw.file_bytes + raw.slice_bytes),
            };
            GC.KeepAlive(this);
            return info;
        }

        /// <summary>
        /// Writes the patch that makes this world's packs read as those of another. It blocks. The options are as in
        /// PackOptions, and onProgress must not call either world.
        /// </summary>
        public void Diff(World newWorld, string path, int? compression = null, int? threads = null,
            Action<long, long> onProgress = null)
        {
            var relay = new ProgressRelay(onProgress, Callbacks);
            var options = new PackOptions { Compression = compression, Threads = threads };
            using (var scratch = Scratch.Begin())
            {
                ows_pack_desc desc = options.ToRaw(scratch, path, relay);
                ows_error error;
                int status = Ows.ows_pack_diff(&desc, Handle, newWorld.Handle, &error);
                if (status != Ows.OWS_OK) newWorld.Callbacks.Rethrow();
                relay.Ok(status, &error);
            }
        }
    }
}
