using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    // Writes are committed in the background, and a crash restores the end of some frame.
    public sealed unsafe partial class World
    {
        public void WriteChunk(ChunkKey key, ReadOnlySpan<byte> data, string[] assets = null) =>
            Write(new Change { Kind = Ows.OWS_WRITE_CHUNK, Key = key, Assets = assets }, data);

        public void DeleteChunk(ChunkKey key) => Write(new Change { Kind = Ows.OWS_WRITE_DELETE_CHUNK, Key = key });

        /// <summary>Forgets what was saved of a chunk, so that the packs show again.</summary>
        public void RevertChunk(ChunkKey key) => Write(new Change { Kind = Ows.OWS_WRITE_REVERT_CHUNK, Key = key });

        public void WriteRecord(string name, ReadOnlySpan<byte> data) =>
            Write(new Change { Kind = Ows.OWS_WRITE_RECORD, Name = name }, data);

        public void DeleteRecord(string name) => Write(new Change { Kind = Ows.OWS_WRITE_DELETE_RECORD, Name = name });

        /// <summary>Accepts all of a batch, and empties it, or else none of it.</summary>
        public void Write(WriteBatch batch)
        {
            using (var scratch = Scratch.Begin())
            {
                int count = batch.Changes.Count;
                var writes = (ows_write*)scratch.Allocate(checked(count * sizeof(ows_write)));
                for (int i = 0; i < count; ++i)
                {
                    Change change = batch.Changes[i];
                    writes[i] = change.ToRaw(scratch, scratch.Bytes(change.Data.Span), change.Data.Length);
                }
                ows_error error;
                Check.Ok(Ows.ows_world_write(Handle, writes, (uint)count, &error), &error);
            }
            batch.Clear();
        }

        /// <summary>
        /// A chunk's newest bytes, with writes that have not been delivered yet, until the next write or Update. It is
        /// false if there is no such chunk, and throws with Status.NotLoaded if the bytes are not in memory.
        /// </summary>
        public bool TryPeekChunk(ChunkKey key, out ReadOnlySpan<byte> bytes)
        {
            void* data = null;
            ulong size = 0;
            ows_error error;
            int status = Ows.ows_chunk_peek(Handle, &key.Raw, &data, &size, &error);
            if (status != Ows.OWS_ERROR_ABSENT) Check.Ok(status, &error);
            bytes = new ReadOnlySpan<byte>(data, (int)size);
            return status == Ows.OWS_OK;
        }

        /// <summary>
        /// Says that you hold edits to a resident chunk in your own memory. It is not evicted, and nothing is
        /// committed, until WorldOptions.OnMarked or you have written it.
        /// </summary>
        public void Mark(ChunkKey key)
        {
            ows_error error;
            Check.Ok(Ows.ows_chunk_mark(Handle, &key.Raw, &error), &error);
        }

        /// <summary>
        /// Writes what fits of the coarse chunks that have not been written since a finer one under them was, finest
        /// first, and returns how many there are.
        /// </summary>
        public int ListOutdated(Span<ChunkKey> keys)
        {
            uint count = 0, room = (uint)keys.Length;
            ows_error error;
            fixed (ChunkKey* found = &MemoryMarshal.GetReference(keys))
                Check.Ok(Ows.ows_chunk_list_outdated(Handle, (ows_key*)found, room, &count, &error), &error);
            return (int)count;
        }

        /// <summary>The cells that play has changed, from min to max inclusive in every field. It blocks.</summary>
        public List<SavedCell> ReadSavedCells(ChunkKey min, ChunkKey max)
        {
            const int Batch = 256;
            ows_saved_cell* cells = stackalloc ows_saved_cell[Batch];
            var found = new List<SavedCell>();
            for (var last = new ows_key(); ; last = found[found.Count - 1].Key.Raw)
            {
                ows_key* after = found.Count == 0 ? null : &last;
                uint count = 0;
                ows_error error;
                Check.Ok(Ows.ows_save_list(Handle, &min.Raw, &max.Raw, after, cells, Batch, &count, &error), &error);
                if (count == 0) return found;
                for (int i = 0; i < count; ++i) found.Add(new SavedCell { Raw = cells[i] });
            }
        }

        /// <summary>A copy of a record, or null if there is none.</summary>
        public byte[] ReadRecord(string name)
        {
            using (var scratch = Scratch.Begin())
            {
                void* data = null;
                ulong size = 0;
                ows_error error;
                int status = Ows.ows_record_read(Handle, scratch.Text(name), &data, &size, &error);
                if (status == Ows.OWS_ERROR_ABSENT) return null;
                Check.Ok(status, &error);
                return Copy(data, size);
            }
        }

        /// <summary>Returns when no crash can lose what has been written.</summary>
        public void Flush(double timeoutS = 30) => Save(null, Math.Max(timeoutS, double.Epsilon));

        /// <summary>Does not block. A Saved event follows, whose Handle is the ticket that this returns.</summary>
        public ulong StartFlush() => Save(null, 0);

        /// <summary>Writes the whole save to another file: a quick-save, for WorldOptions.Snapshot.</summary>
        public void Snapshot(string path, double timeoutS = 30) => Save(path ?? "", Math.Max(timeoutS, double.Epsilon));

        public ulong StartSnapshot(string path) => Save(path ?? "", 0);

        ulong Save(string path, double timeoutS)
        {
            using (var scratch = Scratch.Begin())
            {
                ulong ticket = 0;
                ows_error error;
                int status = path == null
                    ? Ows.ows_world_flush(Handle, timeoutS, &ticket, &error)
                    : Ows.ows_world_snapshot(Handle, scratch.Text(path), timeoutS, &ticket, &error);
                Callbacks.Saved(status, &error);
                return ticket;
            }
        }

        void Write(Change change, ReadOnlySpan<byte> data = default)
        {
            using (var scratch = Scratch.Begin())
                fixed (byte* bytes = &MemoryMarshal.GetReference(data))
                {
                    ows_write write = change.ToRaw(scratch, bytes, data.Length);
                    ows_error error;
                    Check.Ok(Ows.ows_world_write(Handle, &write, 1, &error), &error);
                }
        }
    }

    /// <summary>What the save holds of one cell, as ows_saved_cell.</summary>
    public struct SavedCell
    {
        internal ows_saved_cell Raw;

        public ChunkKey Key => new ChunkKey { Raw = Raw.key };
        /// <summary>In seconds since 1970 (UTC).</summary>
        public long WrittenS => Raw.written_s;
        public int Size => (int)Raw.size;
        public uint GeneratorVersion => Raw.generator_version;
        public int EntityCount => (int)Raw.entity_count;
        public bool IsDeleted => (Raw.flags & Ows.OWS_SAVED_DELETED) != 0;
    }
}
