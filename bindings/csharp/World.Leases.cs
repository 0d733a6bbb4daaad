using Owstream.Native;

namespace Owstream
{
    /// <summary>As ows_lease_info.</summary>
    public struct LeaseInfo
    {
        public LeaseState State;
        /// <summary>The ServerName of its holder, or "".</summary>
        public string Holder;
    }

    // For a world that has a ZoneSize.
    public sealed unsafe partial class World
    {
        /// <summary>Sets what this server wants of a zone. LeaseBegin and LeaseEnd tell what comes of that.</summary>
        public void SetLease(ChunkKey zone, Wish wish)
        {
            ows_key key = zone.Raw;
            SetLease(&key, null, wish);
        }

        /// <summary>The same for a record, whose name those events have as their Text.</summary>
        public void SetLease(string record, Wish wish) => SetLease(null, record, wish);

        /// <summary>Tells who holds a zone, as of about a tenth of a second ago.</summary>
        public LeaseInfo GetLeaseInfo(ChunkKey zone)
        {
            ows_key key = zone.Raw;
            return GetLeaseInfo(&key, null);
        }

        public LeaseInfo GetLeaseInfo(string record) => GetLeaseInfo(null, record);

        void SetLease(ows_key* zone, string record, Wish wish)
        {
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_lease_set(Handle, zone, scratch.Text(record), (uint)wish, &error), &error);
        }

        LeaseInfo GetLeaseInfo(ows_key* zone, string record)
        {
            var raw = new ows_lease_info { struct_size = (uint)sizeof(ows_lease_info) };
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_lease_get_info(Handle, zone, scratch.Text(record), &raw, &error), &error);
            return new LeaseInfo { State = (LeaseState)raw.state, Holder = Utf8.Read(raw.holder) };
        }
    }
}
