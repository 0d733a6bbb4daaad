using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>The entities of a world. foreach gives the active ones. A batch is accepted or refused whole.</summary>
    public sealed unsafe class WorldEntities
    {
        readonly World world;

        internal WorldEntities(World world) => this.world = world;

        public ulong Spawn(int layer, EntityDesc entity)
        {
            using (var scratch = Scratch.Begin())
            {
                ows_entity raw = entity.ToRaw(scratch, 0, layer);
                ulong id = 0;
                ows_error error;
                Check.Ok(Ows.ows_entity_spawn(world.Handle, &raw, 1, &id, &error), &error);
                return id;
            }
        }

        public void Spawn(int layer, ReadOnlySpan<EntityDesc> entities, Span<ulong> ids)
        {
            Check.Room(ids.Length, entities.Length, nameof(ids));
            using (var scratch = Scratch.Begin())
            {
                var raw = (ows_entity*)scratch.Allocate(checked(entities.Length * sizeof(ows_entity)));
                for (int i = 0; i < entities.Length; ++i)
                {
                    EntityDesc entity = entities[i];
                    raw[i] = entity.ToRaw(scratch, 0, layer);
                }
                ows_error error;
                fixed (ulong* made = &MemoryMarshal.GetReference(ids))
                    Check.Ok(Ows.ows_entity_spawn(world.Handle, raw, (uint)entities.Length, made, &error), &error);
            }
        }

        /// <summary>Replaces everything but its id and its layer.</summary>
        public void Edit(ulong id, EntityDesc entity)
        {
            using (var scratch = Scratch.Begin()) Edit(entity.ToRaw(scratch, id, 0));
        }

        /// <summary>Gives an entity a new position and bytes, and keeps the rest. It may be disappearing.</summary>
        public void Edit(Entity entity, Double3 position, ReadOnlySpan<byte> data)
        {
            fixed (byte* bytes = &MemoryMarshal.GetReference(data)) Edit(entity.With(position, bytes, data.Length));
        }

        public void Edit(IReadOnlyDictionary<ulong, EntityDesc> entities)
        {
            using (var scratch = Scratch.Begin())
            {
                ows_entity* raw = EntityDesc.ToRaw(scratch, entities, 0, out uint count);
                ows_error error;
                Check.Ok(Ows.ows_entity_edit(world.Handle, raw, count, &error), &error);
            }
        }

        public void Move(ulong id, Double3 to) =>
            Move(new ReadOnlySpan<ulong>(&id, 1), new ReadOnlySpan<Double3>(&to, 1));

        public void Move(ReadOnlySpan<ulong> ids, ReadOnlySpan<Double3> positions)
        {
            Check.Room(positions.Length, ids.Length, nameof(positions));
            ows_error error;
            fixed (ulong* which = &MemoryMarshal.GetReference(ids))
            fixed (Double3* to = &MemoryMarshal.GetReference(positions))
                Check.Ok(Ows.ows_entity_move(world.Handle, which, (double*)to, (uint)ids.Length, &error), &error);
        }

        public void Destroy(ulong id) => Destroy(new ReadOnlySpan<ulong>(&id, 1));

        public void Destroy(ReadOnlySpan<ulong> ids)
        {
            ows_error error;
            fixed (ulong* which = &MemoryMarshal.GetReference(ids))
                Check.Ok(Ows.ows_entity_destroy(world.Handle, which, (uint)ids.Length, &error), &error);
        }

        /// <summary>Makes or replaces the entity with this id, loaded or not.</summary>
        public void Put(ulong id, int layer, EntityDesc entity)
        {
            using (var scratch = Scratch.Begin())
            {
                var write = new ows_entity_write { kind = Ows.OWS_ENTITY_PUT };
                write.entity = entity.ToRaw(scratch, id, layer);
                ows_error error;
                Check.Ok(Ows.ows_entity_apply(world.Handle, &write, 1, &error), &error);
            }
        }

        public void Put(int layer, IReadOnlyDictionary<ulong, EntityDesc> entities)
        {
            using (var scratch = Scratch.Begin())
            {
                ows_entity* raw = EntityDesc.ToRaw(scratch, entities, layer, out uint count);
                var writes = (ows_entity_write*)scratch.Allocate(checked((int)count * sizeof(ows_entity_write)));
                for (int i = 0; i < count; ++i)
                    writes[i] = new ows_entity_write { kind = Ows.OWS_ENTITY_PUT, entity = raw[i] };
                ows_error error;
                Check.Ok(Ows.ows_entity_apply(world.Handle, writes, count, &error), &error);
            }
        }

        /// <summary>Saves only an active entity's bytes. All else of it goes on following the packs.</summary>
        public void PutData(ulong id, ReadOnlySpan<byte> data)
        {
            fixed (byte* bytes = &MemoryMarshal.GetReference(data))
            {
                var write = new ows_entity_write { kind = Ows.OWS_ENTITY_PUT_DATA };
                write.entity.id = id;
                write.entity.data = bytes;
                write.entity.size = (uint)data.Length;
                ows_error error;
                Check.Ok(Ows.ows_entity_apply(world.Handle, &write, 1, &error), &error);
            }
        }

        /// <summary>Destroys an entity, loaded or not. An id that no entity has is no error.</summary>
        public void Erase(ulong id) => Erase(new ReadOnlySpan<ulong>(&id, 1));

        public void Erase(ReadOnlySpan<ulong> ids) => Apply(Ows.OWS_ENTITY_DESTROY, ids);

        /// <summary>Makes an entity, loaded or not, as its pack or generator has it. A spawned one is gone.</summary>
        public void Revert(ulong id) => Revert(new ReadOnlySpan<ulong>(&id, 1));

        public void Revert(ReadOnlySpan<ulong> ids) => Apply(Ows.OWS_ENTITY_REVERT, ids);

        /// <summary>Respawns a cell. It blocks unless the cell is resident.</summary>
        public void RevertCell(ChunkKey cell)
        {
            ows_error error;
            world.Callbacks.Explain(Ows.ows_entity_revert_cell(world.Handle, &cell.Raw, &error), &error);
        }

        /// <summary>Copies an entity that is loaded or that play has changed. It blocks on the disk.</summary>
        public bool TryLocate(ulong id, out ChunkKey cell, out EntityDesc entity)
        {
            var raw = new ows_entity();
            ows_error error;
            int status = Ows.ows_entity_locate(world.Handle, id, &raw, &error);
            if (status != Ows.OWS_ERROR_ABSENT) world.Callbacks.Explain(status, &error);
            cell = new ChunkKey { Raw = raw.cell };
            entity = status == Ows.OWS_OK ? new Entity(world, raw).ReadDesc() : new EntityDesc();
            GC.KeepAlive(world);
            return status == Ows.OWS_OK;
        }

        /// <summary>Copies the entities of one cell, loaded or not, by id. It blocks on the disk.</summary>
        public Dictionary<ulong, EntityDesc> ReadCell(ChunkKey cell)
        {
            ows_entity* raw = null;
            uint count = 0;
            ows_error error;
            world.Callbacks.Explain(Ows.ows_entity_read_cell(world.Handle, &cell.Raw, &raw, &count, &error), &error);
            var found = new Dictionary<ulong, EntityDesc>();
            foreach (Entity entity in new EntityBatch(world, raw, (int)count)) found.Add(entity.Id, entity.ReadDesc());
            GC.KeepAlive(world);
            return found;
        }

        /// <summary>Finds an active entity.</summary>
        public bool TryFind(ulong id, out Entity entity)
        {
            var raw = new ows_entity();
            ows_error error;
            int status = Ows.ows_entity_find(world.Handle, id, &raw, &error);
            if (status != Ows.OWS_ERROR_ABSENT) Check.Ok(status, &error);
            entity = new Entity(world, raw);
            return status == Ows.OWS_OK;
        }

        public Enumerator GetEnumerator() => new Enumerator { World = world };

        public struct Enumerator
        {
            internal World World;
            ulong cursor;

            public Entity Current { get; private set; }

            public bool MoveNext()
            {
                var raw = new ows_entity();
                ulong next = cursor;
                uint count = 0;
                ows_error error;
                Check.Ok(Ows.ows_entity_list(World.Handle, &next, &raw, 1, &count, &error), &error);
                cursor = next;
                Current = new Entity(World, raw);
                return count != 0;
            }
        }

        void Apply(uint kind, ReadOnlySpan<ulong> ids)
        {
            using (var scratch = Scratch.Begin())
            {
                var writes = (ows_entity_write*)scratch.Allocate(checked(ids.Length * sizeof(ows_entity_write)));
                for (int i = 0; i < ids.Length; ++i)
                    writes[i] = new ows_entity_write { kind = kind, entity = new ows_entity { id = ids[i] } };
                ows_error error;
                Check.Ok(Ows.ows_entity_apply(world.Handle, writes, (uint)ids.Length, &error), &error);
            }
        }

        void Edit(ows_entity raw)
        {
            ows_error error;
            Check.Ok(Ows.ows_entity_edit(world.Handle, &raw, 1, &error), &error);
        }
    }
}
