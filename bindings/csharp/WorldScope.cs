using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>
    /// The part of a world that a generator, a lock or a kernel reads and edits. Its edits wait until it ends, and are
    /// then accepted whole or not at all. Its own reads see them. One thread calls it at a time, and once it has ended
    /// every call throws ObjectDisposedException.
    /// </summary>
    public unsafe class WorldScope
    {
        readonly int? space;
        Dictionary<ChunkKey, Loan> entityLoans;
        ows_scope* raw;

        internal WorldScope(ows_scope* raw, int? space)
        {
            this.raw = raw;
            this.space = space;
        }

        /// <summary>True once the work is no longer wanted: return. Other calls then throw Status.Cancelled.</summary>
        public bool IsCancelled => Ows.ows_scope_check(Raw, null) != Ows.OWS_OK;

        internal bool HasEnded => raw == null;
        internal ows_scope* Raw => raw != null ? raw : throw new ObjectDisposedException(null, "The scope has ended.");

        /// <summary>
        /// The library's own bytes of a chunk, until the scope writes that chunk or ends. It is false if there is no
        /// such chunk, and throws with Status.NotLoaded if that is unknown.
        /// </summary>
        public bool TryReadChunk(ChunkKey key, out ReadOnlySpan<byte> bytes)
        {
            void* data = null;
            ulong size = 0;
            ows_error error;
            int status = Ows.ows_scope_read(Raw, &key.Raw, &data, &size, &error);
            if (status != Ows.OWS_ERROR_ABSENT) Ok(status, &error);
            bytes = new ReadOnlySpan<byte>(data, (int)size);
            return status == Ows.OWS_OK;
        }

        public void WriteChunk(ChunkKey key, ReadOnlySpan<byte> data, string[] assets = null) =>
            Write(new Change { Kind = Ows.OWS_WRITE_CHUNK, Key = key, Assets = assets }, data);

        public void DeleteChunk(ChunkKey key) => Write(new Change { Kind = Ows.OWS_WRITE_DELETE_CHUNK, Key = key });

        /// <summary>
        /// A tile layer as this scope sees it. By default it is in the space of the generator's key or of the kernel's
        /// region, and for a lock in that of `layer`.
        /// </summary>
        public TileGrid Tiles(TileGrid layer, int? space = null) => layer.In(this, space ?? this.space ?? layer.Space);

        /// <summary>
        /// A cell's entities by id, until the scope reads that cell again or ends. One that the scope has moved stays
        /// listed there, and one that it has spawned is not listed.
        /// </summary>
        public EntityBatch ReadEntities(ChunkKey cell)
        {
            if (entityLoans == null) entityLoans = new Dictionary<ChunkKey, Loan>();
            if (entityLoans.TryGetValue(cell, out Loan earlier)) earlier.End();
            ows_entity* entities = null;
            uint count = 0;
            ows_error error;
            Ok(Ows.ows_scope_read_entities(Raw, &cell.Raw, &entities, &count, &error), &error);
            return new EntityBatch(entityLoans[cell] = new Loan(this), entities, (int)count);
        }

        /// <summary>
        /// The entity gets its id when the scope ends. A generator's must lie in its cell. With
        /// GeneratorOptions.EntityKeys, give it a key from 1 that is unique in the cell.
        /// </summary>
        public void Spawn(int layer, EntityDesc entity, ulong key = 0)
        {
            using (var scratch = Scratch.Begin())
            {
                ows_entity made = entity.ToRaw(scratch, key, layer);
                ows_error error;
                Ok(Ows.ows_scope_spawn_entities(Raw, &made, 1, &error), &error);
            }
        }

        /// <summary>Replaces all but the id and the layer of an entity in its cells. It may move anywhere.</summary>
        public void Edit(ulong id, EntityDesc entity)
        {
            using (var scratch = Scratch.Begin()) Edit(entity.ToRaw(scratch, id, 0));
        }

        /// <summary>Gives an entity a new position and bytes, and keeps the rest.</summary>
        public void Edit(Entity entity, Double3 position, ReadOnlySpan<byte> data)
        {
            fixed (byte* bytes = &MemoryMarshal.GetReference(data)) Edit(entity.With(position, bytes, data.Length));
        }

        public void Destroy(ulong id)
        {
            ows_error error;
            Ok(Ows.ows_scope_destroy_entities(Raw, &id, 1, &error), &error);
        }

        internal void End() => raw = null;

        internal bool IsCancelledBy(Exception thrown) =>
            thrown is OwstreamException refusal && refusal.Status == Status.Cancelled && IsCancelled;

        // Gives the library an exception's text, and returns the status for the callback to return.
        internal int Fail(Status status, Exception thrown)
        {
            using (var scratch = Scratch.Begin())
                return Ows.ows_scope_fail(Raw, (int)status, scratch.Text(Answer.Reason(thrown)), null);
        }

        // A lock's finalizer must not run during the call.
        void Ok(int status, ows_error* error)
        {
            GC.KeepAlive(this);
            Check.Ok(status, error);
        }

        void Write(Change change, ReadOnlySpan<byte> data = default)
        {
            using (var scratch = Scratch.Begin())
                fixed (byte* bytes = &MemoryMarshal.GetReference(data))
                {
                    ows_write write = change.ToRaw(scratch, bytes, data.Length);
                    ows_error error;
                    Ok(Ows.ows_scope_write(Raw, &write, 1, &error), &error);
                }
        }

        void Edit(ows_entity entity)
        {
            ows_error error;
            Ok(Ows.ows_scope_edit_entities(Raw, &entity, 1, &error), &error);
        }

        // One reading of one cell's entities.
        sealed class Loan : ILender
        {
            readonly WorldScope scope;

            public Loan(WorldScope scope) => this.scope = scope;

            public long Term { get; private set; }

            public void End() => ++Term;

            public void CheckTerm(long term)
            {
                if (term == Term && !scope.HasEnded) return;
                throw new InvalidOperationException(
                    "The scope has ended, or read this cell again. Copy what you need with ReadDesc before that.");
            }
        }
    }
}
