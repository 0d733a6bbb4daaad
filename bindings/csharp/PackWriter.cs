using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>
    /// Writes a pack. Finish it at the end of its `using` block, or it is discarded, and whatever is at the path stays
    /// as it was. One thread calls it at a time.
    /// </summary>
    public sealed unsafe partial class PackWriter : IDisposable
    {
        readonly ProgressRelay relay;
        ows_pack* raw;

        public PackWriter(string path, PackOptions options = default)
        {
            relay = new ProgressRelay(options.OnProgress);
            using (var scratch = Scratch.Begin())
            {
                ows_pack_desc desc = options.ToRaw(scratch, path, relay);
                ows_pack* made = null;
                ows_error error;
                int status = Ows.ows_pack_create(&desc, &made, &error);
                raw = made;
                Ok(status, &error);
            }
        }

        ~PackWriter() => Ows.ows_pack_discard(raw);

        /// <summary>Returns its number, for keys.</summary>
        public int AddLayer(string name, Double3 cellSize, PackLayerOptions options = default)
        {
            using (var scratch = Scratch.Begin())
            {
                ows_pack_layer_desc desc = options.ToRaw(scratch, name, cellSize);
                uint layer = 0;
                ows_error error;
                Ok(Ows.ows_pack_add_layer(Raw, &desc, &layer, &error), &error);
                return (int)layer;
            }
        }

        public int AddEntityLayer(string name, Double3 cellSize, LayerState state = default, bool byBounds = false)
        {
            var options = new PackLayerOptions { Format = "owstream.entities", State = state, ByBounds = byBounds };
            return AddLayer(name, cellSize, options);
        }

        /// <summary>Adds a space, or finds the one of that name.</summary>
        public int AddSpace(string name)
        {
            uint space = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
                Ok(Ows.ows_pack_add_space(Raw, scratch.Text(name), &space, &error), &error);
            return (int)space;
        }

        /// <summary>Adds a chunk, in any order, with the assets that it needs and its bytes in each pool.</summary>
        public void AddChunk(
            ChunkKey key, ReadOnlySpan<byte> data, string[] assets = null,
            IReadOnlyDictionary<string, long> costs = null) =>
            AddChunk(key, data, assets, costs, 0);

        /// <summary>For a patch: the chunk of an earlier pack is gone.</summary>
        public void DeleteChunk(ChunkKey key) => AddChunk(key, default, null, null, Ows.OWS_PACK_CHUNK_DELETED);

        /// <summary>As AddChunk. A resident asset loads when the world opens, and stays.</summary>
        public void AddAsset(
            string name, ReadOnlySpan<byte> data, string[] assets = null,
            IReadOnlyDictionary<string, long> costs = null, bool resident = false) =>
            AddAsset(name, data, assets, costs, Check.Flag(resident, Ows.OWS_PACK_ASSET_RESIDENT));

        /// <summary>For a patch: names an asset that an earlier pack holds.</summary>
        public void AddExternalAsset(string name) => AddAsset(name, default, null, null, Ows.OWS_PACK_ASSET_EXTERNAL);

        /// <summary>World.ReadRecord gives it until the save writes or deletes it.</summary>
        public void AddRecord(string name, ReadOnlySpan<byte> data) => AddRecord(name, data, 0);

        /// <summary>For a patch: the record of an earlier pack is gone.</summary>
        public void DeleteRecord(string name) => AddRecord(name, default, Ows.OWS_PACK_RECORD_DELETED);

        public void AddPortal(Portal portal)
        {
            ows_portal given = portal.ToRaw();
            ows_error error;
            Ok(Ows.ows_pack_add_portal(Raw, &given, &error), &error);
        }

        /// <summary>Adds all the entities of one cell, by id: from 1 to 2^62 - 1, and unique in the pack.</summary>
        public void AddEntities(ChunkKey cell, IReadOnlyDictionary<ulong, EntityDesc> entities)
        {
            using (var scratch = Scratch.Begin())
            {
                ows_entity* given = EntityDesc.ToRaw(scratch, entities, cell.Layer, out uint count);
                for (int i = 0; i < count; ++i) given[i].cell = cell.Raw;
                ows_error error;
                Ok(Ows.ows_pack_add_entities(Raw, &cell.Raw, given, count, &error), &error);
            }
        }

        /// <summary>Compresses and writes everything, and replaces the output atomically.</summary>
        public void Finish()
        {
            ows_pack* pack = Raw;
            raw = null;
            ows_error error;
            Ok(Ows.ows_pack_finish(pack, &error), &error);
        }

        /// <summary>Drops an unfinished pack and its temporary files.</summary>
        public void Dispose()
        {
            if (raw != null) Ows.ows_pack_discard(Raw);
            raw = null;
            GC.SuppressFinalize(this);
        }

        ows_pack* Raw
        {
            get
            {
                if (relay.IsRunning) throw new InvalidOperationException("OnProgress must not call its PackWriter.");
                return raw != null ? raw : throw new ObjectDisposedException(nameof(PackWriter));
            }
        }

        // The finalizer must not run during the call.
        void Ok(int status, ows_error* error)
        {
            GC.KeepAlive(this);
            relay.Ok(status, error);
        }

        void AddChunk(
            ChunkKey key, ReadOnlySpan<byte> data, string[] assets, IReadOnlyDictionary<string, long> costs, uint flags)
        {
            using (var scratch = Scratch.Begin())
                fixed (byte* bytes = &MemoryMarshal.GetReference(data))
                {
                    var desc = new ows_pack_chunk_desc { key = key.Raw, data = bytes, size = (ulong)data.Length };
                    desc.struct_size = (uint)sizeof(ows_pack_chunk_desc);
                    desc.flags = flags;
                    desc.assets = scratch.Texts(assets, out desc.asset_count);
                    desc.costs = PoolCosts.ToRaw(scratch, costs, out desc.cost_count);
                    ows_error error;
                    Ok(Ows.ows_pack_add_chunk(Raw, &desc, &error), &error);
                }
        }

        void AddAsset(
            string name, ReadOnlySpan<byte> data, string[] assets, IReadOnlyDictionary<string, long> costs, uint flags)
        {
            using (var scratch = Scratch.Begin())
                fixed (byte* bytes = &MemoryMarshal.GetReference(data))
                {
                    var desc = new ows_pack_asset_desc { name = scratch.Text(name), data = bytes, flags = flags };
                    desc.struct_size = (uint)sizeof(ows_pack_asset_desc);
                    desc.size = (ulong)data.Length;
                    desc.assets = scratch.Texts(assets, out desc.asset_count);
                    desc.costs = PoolCosts.ToRaw(scratch, costs, out desc.cost_count);
                    ows_error error;
                    Ok(Ows.ows_pack_add_asset(Raw, &desc, &error), &error);
                }
        }

        void AddRecord(string name, ReadOnlySpan<byte> data, uint flags)
        {
            using (var scratch = Scratch.Begin())
                fixed (byte* bytes = &MemoryMarshal.GetReference(data))
                {
                    var desc = new ows_pack_record_desc { name = scratch.Text(name), data = bytes, flags = flags };
                    desc.struct_size = (uint)sizeof(ows_pack_record_desc);
                    desc.size = (ulong)data.Length;
                    ows_error error;
                    Ok(Ows.ows_pack_add_record(Raw, &desc, &error), &error);
                }
        }
    }
}
