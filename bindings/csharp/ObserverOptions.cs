using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>As ows_observer_desc, but a null RequiredRadius is the Radius, and 0 requires nothing.</summary>
    public struct ObserverOptions
    {
        public Double3 Position;
        public double Radius;
        public double? RequiredRadius;
        public bool Box;
        public int Space, Priority, LodCount;
        /// <summary>The layers in which the radii differ.</summary>
        public LayerRadius[] Layers;
        /// <summary>It wants only the layers that Layers lists.</summary>
        public bool ListedOnly;
        public WindowShape[] Shapes;
        /// <summary>What reasons, lists and the log call it. May be null.</summary>
        public string Name;
    }

    public struct LayerRadius
    {
        public int Layer, LodCount;
        public double Radius;
        public double? RequiredRadius;
        /// <summary>The observer wants nothing of this layer.</summary>
        public bool Skip;
        /// <summary>Added to the observer's.</summary>
        public int Priority;
    }

    /// <summary>As ows_window_shape: an observer's window in one layer, where a radius is not enough.</summary>
    public struct WindowShape
    {
        public int Layer;
        /// <summary>How far it reaches along each axis. 0 is the radius.</summary>
        public Double3 AxisRadii;
        /// <summary>How far each level of detail reaches, from level 1. The rest double.</summary>
        public double[] LodRadii;
        /// <summary>The distance from the ground, which lies from GroundMin to GroundMax, counts.</summary>
        public bool Height;
        public double GroundMin, GroundMax;

        internal unsafe ows_window_shape ToRaw()
        {
            var raw = new ows_window_shape { layer = (uint)Layer, flags = Height ? (uint)Ows.OWS_WINDOW_HEIGHT : 0 };
            *(Double3*)raw.axis_radii = AxisRadii;
            new ReadOnlySpan<double>(LodRadii ?? Array.Empty<double>())
                .CopyTo(new Span<double>(raw.lod_radii, Ows.OWS_MAX_LODS - 1));
            raw.ground[0] = GroundMin;
            raw.ground[1] = GroundMax;
            return raw;
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Waypoint
    {
        public Double3 Position;
        /// <summary>When it will be there, on Update's clock. If all are 0, it goes at the speed that it has.</summary>
        public double TimeS;
        public int Space;
        int flags;
        readonly ulong reserved0, reserved1;

        public bool Teleport
        {
            get => flags != 0;
            set => flags = value ? Ows.OWS_WAYPOINT_TELEPORT : 0;
        }
    }
}
