using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using Owstream.Native;

namespace Owstream
{
    // Answers the library's requests to sources and files, each exactly once. The library keeps a world alive while it
    // has one open, so any thread may answer it, even after Abandon.
    sealed unsafe class Requests
    {
        readonly Callbacks callbacks;
        readonly Dictionary<ulong, ows_request> deferred = new Dictionary<ulong, ows_request>();
        bool isClosing;

        public Requests(Callbacks callbacks) => this.callbacks = callbacks;

        public static void Complete(ows_request request, Status status, ReadOnlySpan<byte> data = default)
        {
            using (var world = new WorldHandle(request.world))
                fixed (byte* bytes = &MemoryMarshal.GetReference(data))
                    Ows.ows_request_complete(world, request.id, (int)status, bytes, (ulong)data.Length, null);
        }

        public void Fail(ows_request request, Exception thrown)
        {
            Status status = thrown is OwstreamException answer && answer.Status == Status.Absent
                ? Status.Absent
                : Answer.For(thrown, callbacks);
            Complete(request, status, Encoding.UTF8.GetBytes(Answer.Reason(thrown)));
        }

        // Notes a request that waits for a task. While the world closes, it fails at once instead.
        public void Defer(ows_request request)
        {
            lock (deferred) deferred.Add(request.id, request);
            FailDeferredIfClosing();
        }

        // False if closing has answered it already.
        public bool Resume(ows_request request)
        {
            lock (deferred) return deferred.Remove(request.id);
        }

        // Closing waits for every request, and a task may need the very thread that closes.
        public void SetClosing(bool value)
        {
            lock (deferred) isClosing = value;
            FailDeferredIfClosing();
        }

        void FailDeferredIfClosing()
        {
            List<ows_request> open;
            lock (deferred)
            {
                if (!isClosing) return;
                open = new List<ows_request>(deferred.Values);
                deferred.Clear();
            }
            foreach (ows_request request in open) Complete(request, Status.Unavailable);
        }
    }

    // What the library is told when a source, a file or a generator throws.
    static class Answer
    {
        // Corrupt and Unavailable are answers, for the Fail event alone. Anything else is also kept for the caller.
        public static Status For(Exception thrown, Callbacks callbacks)
        {
            if (IsMeant(thrown)) return ((OwstreamException)thrown).Status;
            callbacks.Note(thrown);
            return Status.Unavailable;
        }

        public static string Reason(Exception thrown)
        {
            string kind = thrown.GetType().Name;
            // Message is virtual, so it may throw too.
            try { return (IsMeant(thrown) ? thrown.Message : $"{kind}: {thrown.Message}").Replace('\0', ' '); }
            catch (Exception) { return kind; }
        }

        static bool IsMeant(Exception thrown) =>
            thrown is OwstreamException answer
            && (answer.Status == Status.Corrupt || answer.Status == Status.Unavailable);
    }
}
