using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    [Flags]
    public enum ChangeTraits
    {
        None = 0,
        /// <summary>The cell has no chunk.</summary>
        Absent = Ows.OWS_CHANGED_TO_ABSENT,
        /// <summary>The packet has only the tiles that have changed.</summary>
        OnlyTiles = Ows.OWS_CHANGED_TILES,
        /// <summary>The entity has left because it was destroyed.</summary>
        Destroyed = Ows.OWS_CHANGED_TO_DESTROYED,
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct PacketChange
    {
        public ChangeKind Kind;
        public ChangeTraits Traits;
        /// <summary>The cell, or the entity's. It is zero for an entity that leaves.</summary>
        public ChunkKey Key;
        /// <summary>Its id, or 0 for a cell.</summary>
        public ulong Entity;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct EntityMove
    {
        public ulong Entity;
        public Double3 Position;
    }

    /// <summary>The news for one client. It is valid until the next Poll of any of the world's observers.</summary>
    public readonly unsafe struct Packet
    {
        readonly World world;
        readonly long polls;
        readonly ows_packet raw;

        internal Packet(World world, ows_packet raw)
        {
            this.world = world;
            this.raw = raw;
            polls = world.PacketPolls;
        }

        /// <summary>The bytes to send, unless there are none.</summary>
        public ReadOnlySpan<byte> Data => new ReadOnlySpan<byte>(Lent(raw.data), checked((int)raw.size));

        /// <summary>What those bytes say, before the Moves.</summary>
        public ReadOnlySpan<PacketChange> Changes =>
            new ReadOnlySpan<PacketChange>(Lent(raw.changes), (int)raw.change_count);

        public ReadOnlySpan<EntityMove> Moves => new ReadOnlySpan<EntityMove>(Lent(raw.moves), (int)raw.move_count);

        /// <summary>More waits for a later Poll.</summary>
        public bool HasMore => (raw.flags & Ows.OWS_PACKET_MORE) != 0;

        void* Lent(void* memory)
        {
            world.CheckLent(polls == world.PacketPolls);
            return memory;
        }
    }

    // A player's observer on the server.
    public sealed unsafe partial class Observer
    {
        /// <summary>Begins afresh to follow what its client has: of these layers, or of all that it wants.</summary>
        public void Subscribe(ReadOnlySpan<int> layers = default)
        {
            ows_error error;
            fixed (int* numbers = &MemoryMarshal.GetReference(layers))
            {
                var desc = new ows_subscription_desc
                {
                    struct_size = (uint)sizeof(ows_subscription_desc),
                    layer_count = (uint)layers.Length,
                    layers = (uint*)numbers,
                };
                Check.Ok(Ows.ows_observer_subscribe(world.Handle, Id, &desc, &error), &error);
            }
        }

        public void Unsubscribe()
        {
            ows_error error;
            Check.Ok(Ows.ows_observer_subscribe(world.Handle, Id, null, &error), &error);
        }

        /// <summary>Takes the news for its client, the nearest first if not all fits. It counts as sent.</summary>
        public Packet Poll(int maxBytes)
        {
            if (maxBytes < 0) throw new ArgumentOutOfRangeException(nameof(maxBytes));
            var raw = new ows_packet { struct_size = (uint)sizeof(ows_packet) };
            ows_error error;
            ++world.PacketPolls;
            Check.Ok(Ows.ows_observer_poll(world.Handle, Id, (ulong)maxBytes, &raw, &error), &error);
            return new Packet(world, raw);
        }
    }

    public sealed unsafe partial class World
    {
        internal long PacketPolls;

        /// <summary>Writes what fits of the Ids of those whose windows hold a cell, and returns their count.</summary>
        public int ListObservers(ChunkKey cell, Span<ulong> ids)
        {
            ows_key key = cell.Raw;
            uint count = 0, room = (uint)ids.Length;
            ows_error error;
            fixed (ulong* found = &MemoryMarshal.GetReference(ids))
                Check.Ok(Ows.ows_cell_list_observers(Handle, &key, found, room, &count, &error), &error);
            return (int)count;
        }

        /// <summary>On a client: takes in each Packet's Data in turn, and the first before any AddObserver.</summary>
        public void Receive(ReadOnlySpan<byte> packet)
        {
            ows_error error;
            fixed (byte* data = &MemoryMarshal.GetReference(packet))
                Check.Ok(Ows.ows_world_receive(Handle, data, (ulong)packet.Length, &error), &error);
        }
    }
}
