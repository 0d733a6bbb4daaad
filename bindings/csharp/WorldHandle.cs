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

        // The callbacks, which must live as long as a call can be made with this handle.
        internal object Kept { get; set; }
        internal Action BeforeRelease { get; set; }

        public override bool IsInvalid => handle == IntPtr.Zero;

        // A world that nobody closed still saves what it was given. Its last events go unheard.
        protected override bool ReleaseHandle()
        {
            BeforeRelease?.Invoke();
            using (var world = new WorldHandle((ows_world*)handle))
            {
                // At exit, Mono stops a worker that is in a callback, and closing would wait for it in vain.
                bool isExiting = Environment.HasShutdownStarted;
                if (isExiting) Ows.ows_world_flush(world, 30, null, null);
                int status;
                while ((status = Ows.ows_world_close(world, isExiting ? 1 : 30, null)) == Ows.OWS_POLL_FIRST)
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
