using System;
using System.Collections.Generic;
using Owstream.Native;

namespace Owstream
{
    /// <summary>Writes that belong together. Their bytes are read by World.Write. Keep it, and use it again.</summary>
    public sealed class WriteBatch
    {
        internal readonly List<Change> Changes = new List<Change>();

        public void WriteChunk(ChunkKey key, ReadOnlyMemory<byte> data, string[] assets = null) =>
            Changes.Add(new Change { Kind = Ows.OWS_WRITE_CHUNK, Key = key, Data = data, Assets = assets });

        public void DeleteChunk(ChunkKey key) =>
            Changes.Add(new Change { Kind = Ows.OWS_WRITE_DELETE_CHUNK, Key = key });

        public void RevertChunk(ChunkKey key) =>
            Changes.Add(new Change { Kind = Ows.OWS_WRITE_REVERT_CHUNK, Key = key });

        public void WriteRecord(string name, ReadOnlyMemory<byte> data) =>
            Changes.Add(new Change { Kind = Ows.OWS_WRITE_RECORD, Name = name, Data = data });

        public void DeleteRecord(string name) =>
            Changes.Add(new Change { Kind = Ows.OWS_WRITE_DELETE_RECORD, Name = name });

        public void Clear() => Changes.Clear();
    }

    unsafe struct Change
    {
        public uint Kind;
        public ChunkKey Key;
        public string Name;
        public string[] Assets;
        public ReadOnlyMemory<byte> Data;

        public ows_write ToRaw(Scratch scratch, byte* data, int size)
        {
            var raw = new ows_write { kind = Kind, key = Key.Raw, name = scratch.Text(Name), data = data };
            raw.size = (ulong)size;
            raw.assets = scratch.Texts(Assets, out raw.asset_count);
            return raw;
        }
    }
}
