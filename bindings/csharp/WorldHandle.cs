using System;
using System.Runtime.InteropServices;

namespace Owstream.Native
{
    /// <summary>An ows_world. A call with one that is closed throws ObjectDisposedException.</summary>
    public sealed unsafe class WorldHandle : SafeHandle
    {
        public WorldHandle() : base(IntPtr.Zero, true) { }

        /// <summary>Wraps the pointer that a callback is given, without owning it.</summary>
        public WorldHandle(ows_world* borrowed) : base(IntPtr.Zero, false) => SetHandle((IntPtr)borrowed);

        public override bool IsInvalid => handle == IntPtr.Zero;

        // A world that nobody closed still saves what it was given. Its last events go unheard.
        protected override bool ReleaseHandle()
        {
            using (var world = new WorldHandle((ows_world*)handle))
            {
                int status;
                while ((status = Ows.ows_world_close(world, 30, null)) == Ows.OWS_POLL_FIRST)
                {
                    ows_event unheard;
                    uint count = 0;
                    while (Ows.ows_world_poll(world, &unheard, 1, &count, null) == Ows.OWS_OK && count != 0) { }
                }
                if (status != Ows.OWS_OK) Ows.ows_world_abandon(world, IntPtr.Zero, null, null);
                return status == Ows.OWS_OK;
            }
        }
    }
}
