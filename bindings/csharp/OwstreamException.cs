using System;
using Owstream.Native;

namespace Owstream
{
    /// <summary>A call that the library refused. The message is its sentence.</summary>
    public sealed class OwstreamException : Exception
    {
        public OwstreamException(Status status, string message) : base(message) => Status = status;

        internal OwstreamException(Status status, string message, Exception inner) : base(message, inner) =>
            Status = status;

        public Status Status { get; }
    }

    static unsafe class Check
    {
        public static void Ok(int status, ows_error* error)
        {
            if (status == Ows.OWS_OK || status == Ows.OWS_STARTED) return;
            throw new OwstreamException((Status)status, Utf8.Read(error->message));
        }

        // The library cannot see how long an array is.
        public static void Room(int length, double needed, string name)
        {
            if (length < needed) throw new ArgumentException($"It has {length} elements, and needs {needed}.", name);
        }

        public static uint Flag(bool isSet, int flag) => isSet ? (uint)flag : 0;

        public static uint Threads(int? threads) =>
            threads < 1 ? throw new ArgumentOutOfRangeException(nameof(threads)) : (uint)(threads ?? 0);

        // Here null asks for the default and 0 means zero. In C those are 0 and OWS_NONE.
        public static double ZeroAsNone(double? value) => value == 0 ? Ows.OWS_NONE : value ?? 0;
    }
}
