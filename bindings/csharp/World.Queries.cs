using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>How a matrix differs from OpenGL's, whose translation is in elements 12 to 14.</summary>
    [Flags]
    public enum MatrixTraits
    {
        None = 0,
        /// <summary>Clip depth runs from 0 to 1, as in Direct3D, Vulkan and Metal.</summary>
        ZeroToOne = Ows.OWS_MATRIX_ZERO_TO_ONE,
        /// <summary>The near plane is at depth 1.</summary>
        ReversedDepth = Ows.OWS_MATRIX_REVERSED_DEPTH,
        /// <summary>The translation is in elements 3, 7 and 11.</summary>
        Transposed = Ows.OWS_MATRIX_TRANSPOSED,
    }

    /// <summary>Makes the 24 numbers that Observer.SetView and WorldQuery.Frustum take.</summary>
    public static unsafe class ViewPlanes
    {
        /// <summary>From a view-projection matrix that works on positions relative to `origin`.</summary>
        public static void FromMatrix(
            ReadOnlySpan<double> matrix, Span<double> planes, MatrixTraits traits = default, Double3 origin = default)
        {
            Check.Room(matrix.Length, 16, nameof(matrix));
            Check.Room(planes.Length, 24, nameof(planes));
            ows_error error;
            fixed (double* source = &MemoryMarshal.GetReference(matrix), target = &MemoryMarshal.GetReference(planes))
                Check.Ok(Ows.ows_frustum_from_matrix_double(source, (uint)traits, &origin.X, target, &error), &error);
        }

        public static void FromMatrix(
            ReadOnlySpan<float> matrix, Span<double> planes, MatrixTraits traits = default, Double3 origin = default)
        {
            Check.Room(matrix.Length, 16, nameof(matrix));
            Check.Room(planes.Length, 24, nameof(planes));
            ows_error error;
            fixed (float* source = &MemoryMarshal.GetReference(matrix))
            fixed (double* target = &MemoryMarshal.GetReference(planes))
                Check.Ok(Ows.ows_frustum_from_matrix(source, (uint)traits, &origin.X, target, &error), &error);
        }
    }

    /// <summary>A volume in world units, as ows_query_desc. Start with Box, Sphere or Frustum.</summary>
    public unsafe struct WorldQuery
    {
        public int Space;
        public QueryOrder Order;
        /// <summary>Null for all.</summary>
        public int[] Layers;
        /// <summary>What chunks fill of an unsliced axis. If both are 0, all of it.</summary>
        public double UnslicedMin, UnslicedMax;
        /// <summary>In layers with Show and Hide events, gives the hidden chunks too.</summary>
        public bool HiddenToo;
        ows_query_desc shape;

        public static WorldQuery Box(Double3 min, Double3 max)
        {
            var raw = new ows_query_desc { volume = Ows.OWS_VOLUME_BOX };
            *(Double3*)raw.min = min;
            *(Double3*)raw.max = max;
            return new WorldQuery { shape = raw };
        }

        public static WorldQuery Sphere(Double3 center, double radius)
        {
            var raw = new ows_query_desc { volume = Ows.OWS_VOLUME_SPHERE, radius = radius };
            *(Double3*)raw.center = center;
            return new WorldQuery { shape = raw };
        }

        /// <summary>Takes planes as Observer.SetView does.</summary>
        public static WorldQuery Frustum(ReadOnlySpan<double> planes)
        {
            Check.Room(planes.Length, 24, nameof(planes));
            var raw = new ows_query_desc { volume = Ows.OWS_VOLUME_FRUSTUM };
            planes.Slice(0, 24).CopyTo(new Span<double>(raw.planes, 24));
            return new WorldQuery { shape = raw };
        }

        internal ows_query_desc ToRaw(Scratch scratch)
        {
            ows_query_desc raw = shape;
            raw.struct_size = (uint)sizeof(ows_query_desc);
            raw.space = (uint)Space;
            raw.order = (uint)Order;
            raw.flags = Check.Flag(HiddenToo, Ows.OWS_QUERY_HIDDEN_TOO);
            raw.unsliced_min = UnslicedMin;
            raw.unsliced_max = UnslicedMax;
            raw.layer_count = (uint)(Layers?.Length ?? 0);
            raw.layers = (uint*)scratch.Allocate(checked((int)raw.layer_count * sizeof(uint)));
            for (int i = 0; i < raw.layer_count; ++i) raw.layers[i] = (uint)Layers[i];
            return raw;
        }
    }

    public sealed unsafe partial class World
    {
        /// <summary>Writes what fits of the resident chunks in a volume, and returns how many there are.</summary>
        public int QueryChunks(WorldQuery query, Span<ChunkKey> keys)
        {
            uint count = 0, room = (uint)keys.Length;
            ows_error error;
            using (var scratch = Scratch.Begin())
            {
                ows_query_desc raw = query.ToRaw(scratch);
                fixed (ChunkKey* found = &MemoryMarshal.GetReference(keys))
                    Check.Ok(Ows.ows_query_chunks(Handle, &raw, (ows_key*)found, room, &count, &error), &error);
            }
            return (int)count;
        }

        /// <summary>The same for the ids of the active entities.</summary>
        public int QueryEntities(WorldQuery query, Span<ulong> ids)
        {
            uint count = 0;
            ows_error error;
            using (var scratch = Scratch.Begin())
            {
                ows_query_desc raw = query.ToRaw(scratch);
                fixed (ulong* found = &MemoryMarshal.GetReference(ids))
                    Check.Ok(Ows.ows_query_entities(Handle, &raw, found, (uint)ids.Length, &count, &error), &error);
            }
            return (int)count;
        }
    }
}
