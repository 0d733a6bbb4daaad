using System;
using System.Diagnostics;
using Owstream.Native;

namespace Owstream
{
    /// <summary>
    /// An open world. One thread calls it at a time. Events are polled, so the library calls into C# only for
    /// the log and the zones of WorldOptions.
    /// </summary>
    public sealed unsafe partial class World : IDisposable
    {
        readonly bool runsJobs;
        readonly Watchers watchers;

        // Count the calls that end the life of what the library has lent, so that a late use throws.
        internal long Updates, Drops;

        /// <summary>Opens a pack, a folder of slices or a URL.</summary>
        public World(string path, string save = null) : this(new WorldOptions { Path = path, Save = save }) { }

        public World(WorldOptions options)
        {
            runsJobs = options.Workers == 0;
            Entities = new WorldEntities(this);
            watchers = new Watchers(options);
            Handle = options.Open(watchers);
        }

        /// <summary>For the functions of Owstream.Native.Ows.</summary>
        public WorldHandle Handle { get; }

        public WorldEntities Entities { get; }

        public bool IsClosed => Handle.IsClosed;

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
            ++Updates;
            ows_error error;
            if (runsJobs) Check.Ok(Ows.ows_world_run_jobs(Handle, 0, null, &error), &error);
            Check.Ok(Ows.ows_world_update(Handle, timeS, &error), &error);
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

        /// <summary>Records the game for `owstream replay`.</summary>
        public void StartRecording(string path) => SetRecording(path ?? "");

        public void StopRecording() => SetRecording(null);

        /// <summary>Writes down what happens, for `owstream report`.</summary>
        public void StartTrace(string path) => SetTrace(path ?? "");

        public void StopTrace() => SetTrace(null);

        void SetTrace(string path)
        {
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_world_set_trace(Handle, scratch.Text(path), &error), &error);
        }

        void SetRecording(string path)
        {
            ows_error error;
            using (var scratch = Scratch.Begin())
                Check.Ok(Ows.ows_world_set_recording(Handle, scratch.Text(path), &error), &error);
        }

        /// <summary>
        /// Gives the last evicts to onEvent, saves, and frees the world. If it throws, the world is still open: close
        /// it again, take a Snapshot elsewhere, or Abandon it.
        /// </summary>
        public void Close(Action<WorldEvent> onEvent = null, double timeoutS = 30)
        {
            if (IsClosed) return;
            Block(0, onEvent, timeoutS);
            Handle.SetHandleAsInvalid();
        }

        /// <summary>Closes the world. Like a FileStream, it throws if it cannot save.</summary>
        public void Dispose() => Close();

        /// <summary>Frees the world without saving what has not been committed.</summary>
        public void Abandon()
        {
            if (IsClosed) return;
            ows_error error;
            Check.Ok(Ows.ows_world_abandon(Handle, IntPtr.Zero, null, &error), &error);
            Handle.SetHandleAsInvalid();
        }

        // Waits for an observer, or with 0 for the world to close. Both stop whenever there are events to poll.
        internal void Block(ulong observer, Action<WorldEvent> onEvent, double timeoutS, Action upload = null)
        {
            long start = Stopwatch.GetTimestamp();
            while (true)
            {
                while (Poll(out WorldEvent next)) onEvent?.Invoke(next);
                double spentS = (double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency;
                double leftS = Math.Max(timeoutS - spentS, 0);
                ++Updates;
                ows_error error;
                int status = observer == 0
                    ? Ows.ows_world_close(Handle, leftS, &error)
                    : Ows.ows_observer_wait(Handle, observer, leftS, &error);
                if (status == Ows.OWS_POLL_FIRST) continue;
                if (status == Ows.OWS_UPLOAD_FIRST)
                {
                    if (upload == null)
                        throw new OwstreamException(Status.State, "Uploads are waiting. Give Wait an upload action.");
                    upload();
                    continue;
                }
                Check.Ok(status, &error);
                return;
            }
        }

        internal void CheckLent(bool stillLent)
        {
            if (stillLent && !IsClosed) return;
            throw new InvalidOperationException(
                "The library has taken this memory back. Copy what you need before the next Update, Wait or Close.");
        }
    }
}
