using System;
using System.Diagnostics;
using Owstream.Native;

namespace Owstream
{
    /// <summary>
    /// An open world. One thread calls it at a time, and events are polled. An exception in a callback, on any thread,
    /// is thrown by the Update, Wait or Close that is running or comes next.
    /// </summary>
    public sealed unsafe partial class World : IDisposable, ILender
    {
        // How soon a wait notices a callback's exception.
        const double WaitSliceS = 0.05;

        readonly bool runsJobs;
        readonly WorldHandle worldHandle;
        readonly Requests requests;
        internal readonly Callbacks Callbacks = new Callbacks();
        internal readonly WorldHooks Hooks;

        // Count the calls that end the life of what the library has lent, so that a late use throws.
        internal long Updates, Drops;

        /// <summary>Opens a pack, a folder of slices or a URL.</summary>
        public World(string path, string save = null) : this(new WorldOptions { Path = path, Save = save }) { }

        public World(WorldOptions options)
        {
            runsJobs = options.Workers == 0;
            Entities = new WorldEntities(this);
            Regions = new WorldRegions(this);
            requests = new Requests(Callbacks);
            Hooks = Callbacks.Keep(new WorldHooks(Callbacks, options));
            worldHandle = options.Open(Callbacks, Hooks, requests);
        }

        /// <summary>For the functions of Owstream.Native.Ows.</summary>
        public WorldHandle Handle => !Callbacks.IsRunning
            ? worldHandle
            : throw new InvalidOperationException("Of the callbacks, only OnMarked may call the world.");

        public WorldEntities Entities { get; }
        public WorldRegions Regions { get; }

        public bool IsClosed => worldHandle.IsClosed;

        public WorldStats Stats
        {
            get
            {
                var raw = new ows_stats { struct_size = (uint)sizeof(ows_stats) };
                ows_error error;
                Check.Ok(Ows.ows_world_get_stats(Handle, &raw, &error), &error);
                return new WorldStats { Raw = raw };
            }
        }

        public Observer AddObserver(Double3 position, double radius, double? requiredRadius = null) =>
            AddObserver(new ObserverOptions { Position = position, Radius = radius, RequiredRadius = requiredRadius });

        public Observer AddObserver(ObserverOptions options) => new Observer(this, options);

        /// <summary>Call it once a frame with your clock, and then Poll.</summary>
        public void Update(double timeS)
        {
            WorldHandle world = Handle;
            ++Updates;
            ows_error error;
            if (runsJobs) Check.Ok(Ows.ows_world_run_jobs(world, 0, null, &error), &error);
            Callbacks.Ok(Ows.ows_world_update(world, timeS, &error), &error);
        }

        /// <summary>Takes the most urgent event. Stop when your frame has no time left: the others wait.</summary>
        public bool Poll(out WorldEvent next)
        {
            var raw = new ows_event();
            uint count = 0;
            ows_error error;
            Check.Ok(Ows.ows_world_poll(Handle, &raw, 1, &count, &error), &error);
            next = new WorldEvent(this, raw);
            return count != 0;
        }

        public void SetBudget(long bytes)
        {
            ows_error error;
            Check.Ok(Ows.ows_world_set_budget(Handle, checked((ulong)bytes), &error), &error);
        }

        /// <summary>
        /// Gives the last evicts to onEvent, saves, and frees the world. If it cannot save, it throws and the world is
        /// still open: close it again, take a Snapshot elsewhere, or Abandon it. A callback's exception comes last.
        /// </summary>
        public void Close(Action<WorldEvent> onEvent = null, double timeoutS = 30)
        {
            if (IsClosed) return;
            WorldHandle world = Handle;
            long start = Stopwatch.GetTimestamp();
            requests.SetClosing(true);
            try
            {
                ows_error error;
                int status;
                do status = Ows.ows_world_close(world, Deliver(onEvent, start, timeoutS), &error);
                while (status == Ows.OWS_POLL_FIRST);
                Callbacks.Saved(status, &error);
            }
            finally { requests.SetClosing(false); }
            world.SetHandleAsInvalid();
            Callbacks.Rethrow();
        }

        /// <summary>Closes the world. Like a FileStream, it throws if it cannot save.</summary>
        public void Dispose() => Close();

        /// <summary>Frees the world without saving what has not been committed.</summary>
        public void Abandon()
        {
            if (IsClosed) return;
            ows_error error;
            Check.Ok(Ows.ows_world_abandon(Handle, IntPtr.Zero, null, &error), &error);
            worldHandle.SetHandleAsInvalid();
            requests.SetClosing(true);
        }

        // The library stops waiting whenever there are events to poll.
        internal void Wait(ulong observer, Action<WorldEvent> onEvent, double timeoutS, Action upload = null)
        {
            for (long start = Stopwatch.GetTimestamp(); ;)
            {
                double leftS = Deliver(onEvent, start, timeoutS);
                bool isSlice = Callbacks.MayStall && leftS > WaitSliceS;
                ows_error error;
                int status = Ows.ows_observer_wait(Handle, observer, isSlice ? WaitSliceS : leftS, &error);
                Callbacks.Rethrow();
                if (status == Ows.OWS_POLL_FIRST || (isSlice && status == Ows.OWS_ERROR_TIMEOUT)) continue;
                if (status != Ows.OWS_UPLOAD_FIRST)
                {
                    Check.Ok(status, &error);
                    return;
                }
                if (upload == null)
                    throw new OwstreamException(Status.State, "Uploads are waiting. Give Wait an upload action.");
                upload();
            }
        }

        // Hands over the events before a call that takes them back, and returns the seconds that are left for it.
        double Deliver(Action<WorldEvent> onEvent, long start, double timeoutS)
        {
            while (Poll(out WorldEvent next)) onEvent?.Invoke(next);
            ++Updates;
            return Math.Max(timeoutS - (double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency, 0);
        }

        long ILender.Term => Updates;

        void ILender.CheckTerm(long term) => CheckLent(term == Updates);

        internal void CheckLent(bool stillLent)
        {
            if (stillLent && !IsClosed) return;
            throw new InvalidOperationException(
                "The library has taken this memory back. Copy what you need before the next Update, Wait, Poll or Close.");
        }
    }
}
