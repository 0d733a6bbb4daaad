using System;
using System.Collections.Generic;
using Owstream.Native;

namespace Owstream
{
    // Owns the memory behind entities. What it lent in one term is gone in the next.
    interface ILender
    {
        long Term { get; }

        void CheckTerm(long term);
    }

    /// <summary>What an entity is to be, for a spawn, an edit or a put.</summary>
    public struct EntityDesc
    {
        public Double3 Position;
        public int Space;
        /// <summary>Its box, relative to Position.</summary>
        public Float3 BoundsMin, BoundsMax;
        public string Type;
        public string[] Assets;
        public ReadOnlyMemory<byte> Data;
        /// <summary>In a layer by bounds: it is there from at least this much further off than the radius.</summary>
        public float Distance;

        internal unsafe ows_entity ToRaw(Scratch scratch, ulong id, int layer)
        {
            var raw = new ows_entity
            {
                id = id,
                cell = new ChunkKey(0, 0, 0, layer, Space).Raw,
                type = scratch.Text(Type),
                data = scratch.Bytes(Data.Span),
                size = (uint)Data.Length,
                distance = Distance,
            };
            raw.assets = scratch.Texts(Assets, out raw.asset_count);
            *(Double3*)raw.position = Position;
            *(Float3*)raw.bounds_min = BoundsMin;
            *(Float3*)raw.bounds_max = BoundsMax;
            return raw;
        }

        internal static unsafe ows_entity* ToRaw(
            Scratch scratch, IReadOnlyDictionary<ulong, EntityDesc> entities, int layer, out uint count)
        {
            var listed = new List<KeyValuePair<ulong, EntityDesc>>(entities);
            var raw = (ows_entity*)scratch.Allocate(checked(listed.Count * sizeof(ows_entity)));
            count = 0;
            foreach (KeyValuePair<ulong, EntityDesc> pair in listed)
                raw[count++] = pair.Value.ToRaw(scratch, pair.Key, layer);
            return raw;
        }
    }

    /// <summary>
    /// An entity as it was when you got it. Type, Data and GetAsset throw after the next Update, or its scope's end.
    /// </summary>
    public unsafe struct Entity
    {
        readonly ILender lender;
        readonly long term;
        readonly ows_entity raw;

        internal Entity(ILender lender, ows_entity raw)
        {
            this.lender = lender;
            this.raw = raw;
            term = lender.Term;
            Position = *(Double3*)raw.position;
            BoundsMin = *(Float3*)raw.bounds_min;
            BoundsMax = *(Float3*)raw.bounds_max;
        }

        public ulong Id => raw.id;
        public ChunkKey Cell => new ChunkKey { Raw = raw.cell };
        public Double3 Position { get; }
        public Float3 BoundsMin { get; }
        public Float3 BoundsMax { get; }
        public float Distance => raw.distance;
        public bool IsDestroyed => (raw.flags & Ows.OWS_ENTITY_DESTROYED) != 0;
        public bool IsOffMap => (raw.flags & Ows.OWS_ENTITY_OFF_MAP) != 0;
        public bool IsReplaced => (raw.flags & Ows.OWS_ENTITY_REPLACED) != 0;
        public bool IsMissingAssets => (raw.flags & Ows.OWS_ENTITY_MISSING_ASSETS) != 0;
        public bool IsForeign => (raw.flags & Ows.OWS_ENTITY_FOREIGN) != 0;
        public int AssetCount => (int)raw.asset_count;
        public string Type => Utf8.Read(Lent.type);
        public ReadOnlySpan<byte> Data => new ReadOnlySpan<byte>(Lent.data, (int)raw.size);

        public string GetAsset(int index)
        {
            if (index < 0 || index >= AssetCount) throw new ArgumentOutOfRangeException(nameof(index));
            return Utf8.Read(Lent.assets[index]);
        }

        /// <summary>A copy of all but its id and its layer, which stays valid.</summary>
        public EntityDesc ReadDesc()
        {
            var assets = new string[AssetCount];
            for (int i = 0; i < assets.Length; ++i) assets[i] = GetAsset(i);
            return new EntityDesc
            {
                Position = Position, Space = Cell.Space, BoundsMin = BoundsMin, BoundsMax = BoundsMax,
                Type = Type, Assets = assets, Data = Data.ToArray(), Distance = Distance,
            };
        }

        internal ows_entity With(Double3 position, byte* data, int size)
        {
            ows_entity changed = Lent;
            *(Double3*)changed.position = position;
            changed.data = data;
            changed.size = (uint)size;
            return changed;
        }

        ows_entity Lent
        {
            get
            {
                lender.CheckTerm(term);
                return raw;
            }
        }
    }

    /// <summary>The entities of an event or of a scope's cell, for foreach.</summary>
    public unsafe struct EntityBatch
    {
        readonly ILender lender;
        readonly long term;
        readonly ows_entity* entities;
        int next;

        internal EntityBatch(ILender lender, ows_entity* entities, int count)
        {
            this.lender = lender;
            this.entities = entities;
            term = lender.Term;
            next = 0;
            Count = count;
        }

        public int Count { get; }

        public Entity this[int index]
        {
            get
            {
                if (index < 0 || index >= Count) throw new ArgumentOutOfRangeException(nameof(index));
                lender.CheckTerm(term);
                return new Entity(lender, entities[index]);
            }
        }

        public EntityBatch GetEnumerator() => this;
        public bool MoveNext() => ++next <= Count;
        public Entity Current => this[next - 1];
    }
}
