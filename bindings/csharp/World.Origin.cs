using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    // The floating origin.
    public sealed unsafe partial class World
    {
        /// <summary>Keeps the origin near an observer, on a layer's cell corners. Null leaves it still.</summary>
        public void FollowWithOrigin(Observer observer, int layer = 0, double distance = 0)
        {
            ows_error error;
            Check.Ok(Ows.ows_origin_follow(Handle, observer?.Id ?? 0, (uint)layer, distance, &error), &error);
        }

        public Double3 Origin => ToWorld(new Float3());

        public Float3 ToLocal(Double3 position)
        {
            var local = new Float3();
            ows_error error;
            Check.Ok(Ows.ows_origin_to_local(Handle, &position.X, &local.X, 1, &error), &error);
            return local;
        }

        public Double3 ToWorld(Float3 local)
        {
            var position = new Double3();
            ows_error error;
            Check.Ok(Ows.ows_origin_to_world(Handle, &local.X, &position.X, 1, &error), &error);
            return position;
        }

        public void ToLocal(ReadOnlySpan<Double3> positions, Span<Float3> local)
        {
            Check.Room(local.Length, positions.Length, nameof(local));
            ows_error error;
            fixed (Double3* source = &MemoryMarshal.GetReference(positions))
            fixed (Float3* target = &MemoryMarshal.GetReference(local))
                Check.Ok(
                    Ows.ows_origin_to_local(Handle, (double*)source, (float*)target, (uint)positions.Length, &error),
                    &error);
        }

        public void ToWorld(ReadOnlySpan<Float3> local, Span<Double3> positions)
        {
            Check.Room(positions.Length, local.Length, nameof(positions));
            ows_error error;
            fixed (Float3* source = &MemoryMarshal.GetReference(local))
            fixed (Double3* target = &MemoryMarshal.GetReference(positions))
                Check.Ok(
                    Ows.ows_origin_to_world(Handle, (float*)source, (double*)target, (uint)local.Length, &error),
                    &error);
        }
    }
}
