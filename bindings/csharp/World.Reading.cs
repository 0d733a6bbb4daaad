using System;
using System.Collections.Generic;
using Owstream.Native;

namespace Owstream
{
    public struct ChunkEntry
    {
        public ChunkKey Key;
        public int Size;
        /// <summary>In its pack, checksum included. 0 for a chunk from the save.</summary>
        public int StoredSize;
    }

    /// <summary>One damaged part of the packs or the save.</summary>
    public struct WorldDamage
    {
        /// <summary>Null unless the part is a chunk.</summary>
        public ChunkKey? Key;
        public string Message;

        internal unsafe WorldDamage(ows_key* key, byte* message)
        {
            Key = key == null ? (ChunkKey?)null : new ChunkKey { Raw = *key };
            Message = Utf8.Read(message);
        }
    }

    public sealed partial class World
    {
        /// <summary>Lists the chunks of the packs and the save, in the order that is quickest to read.</summary>
        public IEnumerable<ChunkEntry> ListChunks()
        {
            for (ChunkEntry[] batch = ListAfter(null); batch.Length > 0; batch = ListAfter(batch[batch.Length - 1].Key))
                foreach (ChunkEntry entry in batch) yield return entry;
        }
    }

    // Reading a world whole, with no observer and outside the budget. These block on the disk.
    public sealed unsafe partial class World
    {
        const int ListBatch = 256;

        /// <summary>Adds the layers and spaces that only the save has. Allowed until the first observer.</summary>
        public void AddSavedLayers()
        {
            ows_error error;
            Check.Ok(Ows.ows_world_add_saved_layers(Handle, &error), &error);
        }

        /// <summary>A copy of one chunk or asset, resident or not, or null if there is none.</summary>
        public byte[] ReadChunk(ChunkKey key)
        {
            void* data = null;
            ulong size = 0;
            return Read(key, &data, &size) ? Copy(data, size) : null;
        }

        /// <summary>The assets that a chunk needs, or null if there is no such chunk.</summary>
        public string[] ReadChunkAssets(ChunkKey key)
        {
            void* data = null;
            ulong size = 0;
            if (!Read(key, &data, &size)) return null;
            byte** names = null;
            uint count = 0;
            ows_error error;
            Check.Ok(Ows.ows_chunk_read_assets(Handle, &names, &count, &error), &error);
            var assets = new string[count];
            for (int i = 0; i < count; ++i) assets[i] = Utf8.Read(names[i]);
            GC.KeepAlive(this);
            return assets;
        }

        /// <summary>The names of the records of the packs and the save, sorted by their bytes.</summary>
        public List<string> ReadRecordNames()
        {
            byte** names = stackalloc byte*[ListBatch];
            var found = new List<string>();
            for (byte* after = null; ;)
            {
                uint count = 0;
                ows_error error;
                Check.Ok(Ows.ows_record_list(Handle, after, names, ListBatch, &count, &error), &error);
                if (count == 0) return found;
                for (int i = 0; i < count; ++i) found.Add(Utf8.Read(names[i]));
                after = names[count - 1];
            }
        }

        /// <summary>Checks every part of the packs and the save, and returns the damaged ones.</summary>
        public List<WorldDamage> Verify(Action<long, long> onProgress = null)
        {
            var relay = new ProgressRelay(onProgress, Callbacks);
            ows_error error;
            int status = Ows.ows_world_verify(Handle, relay.OnWorldDamage, relay.OnProgress, relay.User, &error);
            bool isDamaged = status == Ows.OWS_ERROR_CORRUPT;
            relay.Ok(isDamaged ? Ows.OWS_OK : status, &error);
            if (isDamaged && relay.WorldDamage.Count == 0) relay.WorldDamage.Add(new WorldDamage(null, error.message));
            return relay.WorldDamage;
        }

        bool Read(ChunkKey key, void** data, ulong* size)
        {
            ows_error error;
            int status = Ows.ows_chunk_read(Handle, &key.Raw, data, size, &error);
            if (status != Ows.OWS_ERROR_ABSENT) Callbacks.Explain(status, &error);
            return status == Ows.OWS_OK;
        }

        ChunkEntry[] ListAfter(ChunkKey? after)
        {
            ows_chunk_entry* raw = stackalloc ows_chunk_entry[ListBatch];
            ows_key last = after.GetValueOrDefault().Raw;
            uint count = 0;
            ows_error error;
            int status = Ows.ows_chunk_list(Handle, after.HasValue ? &last : null, raw, ListBatch, &count, &error);
            Callbacks.Explain(status, &error);
            var entries = new ChunkEntry[count];
            for (int i = 0; i < count; ++i)
            {
                entries[i].Key.Raw = raw[i].key;
                entries[i].Size = (int)raw[i].size;
                entries[i].StoredSize = (int)raw[i].stored_size;
            }
            return entries;
        }
    }
}
