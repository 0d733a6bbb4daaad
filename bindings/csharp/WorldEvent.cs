using System;
using Owstream.Native;

namespace Owstream
{
    /// <summary>
    /// As ows_event. Text, Data, Shift and entities are the library's memory: after the next Update, Wait or Close they
    /// throw. Ignore the kinds that you do not know.
    /// </summary>
    public unsafe struct WorldEvent
    {
        readonly World world;
        readonly long updates, drops;
        readonly ows_event raw;

        internal WorldEvent(World world, ows_event raw)
        {
            this.world = world;
            this.raw = raw;
            updates = world.Updates;
            drops = world.Drops;
        }

        public EventKind Kind => (EventKind)raw.kind;
        public Status Status => (Status)raw.status;
        public ChunkKey Key => new ChunkKey { Raw = raw.key };
        public long Size => (long)raw.size;

        /// <summary>
        /// The ticket of Saved, Mounted, Restored or Switched, or the Id of LateWarning's observer or of SaveDamaged's
        /// entity.
        /// </summary>
        public ulong Handle => raw.handle;

        /// <summary>Of a load or a change: the lower, the sooner it is needed. Use it only to sort uploads.</summary>
        public ulong Urgency => raw.urgency;

        /// <summary>The name of an asset or a record, or what went wrong.</summary>
        public string Text => Utf8.Read((byte*)Lent(raw.text));

        /// <summary>A chunk's or an asset's bytes, with no copy. It also throws once SetCost has dropped any.</summary>
        public ReadOnlySpan<byte> Data
        {
            get
            {
                world.CheckLent(drops == world.Drops);
                return new ReadOnlySpan<byte>(Lent(raw.data), raw.data == null ? 0 : (int)raw.size);
            }
        }

        /// <summary>What WorldOptions.Prepare made of these bytes, until it goes to Dispose; or null.</summary>
        public object Prepared => world.Hooks.FindPrepared(raw.prepared);

        /// <summary>For OriginShift: what to subtract from every local position.</summary>
        public Double3 Shift => Kind == EventKind.OriginShift ? *(Double3*)Lent(raw.data) : new Double3();

        /// <summary>For LateWarning: how soon a chunk will be late.</summary>
        public double WithinS => Kind == EventKind.LateWarning ? *(double*)Lent(raw.data) : 0;

        /// <summary>For the kinds whose names begin with Entities. Other kinds have none.</summary>
        public EntityBatch Entities
        {
            get
            {
                bool hasAny = Kind == EventKind.EntitiesAppear || Kind == EventKind.EntitiesDisappear
                    || Kind == EventKind.EntitiesMove || Kind == EventKind.EntitiesEdit;
                return new EntityBatch(world, (ows_entity*)Lent(raw.data), hasAny ? (int)raw.count : 0);
            }
        }

        void* Lent(void* memory)
        {
            world.CheckLent(updates == world.Updates);
            return memory;
        }
    }
}
