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

    /// <summary>Something that wants part of the world. Changes take effect in the next Update.</summary>
    public sealed unsafe class Observer
    {
        readonly World world;

        internal Observer(World world, ObserverOptions options)
        {
            this.world = world;
            using (var scratch = Scratch.Begin())
            {
                ows_observer_desc desc = Describe(scratch, options);
                ulong id = 0;
                ows_error error;
                Check.Ok(Ows.ows_observer_add(world.Handle, &desc, &id, &error), &error);
                Id = id;
            }
        }

        public ulong Id { get; }
        public Readiness Readiness => (Readiness)Info.readiness;
        public bool IsReady => Readiness == Readiness.Ready;

        public string Name
        {
            get
            {
                string name = Utf8.Read(Info.name);
                GC.KeepAlive(world);
                return name;
            }
        }

        /// <summary>From 0 to 1, for a loading screen.</summary>
        public double Progress => Info.progress;

        public void Move(Double3 to)
        {
            ows_error error;
            Check.Ok(Ows.ows_observer_move(world.Handle, Id, to.X, to.Y, to.Z, &error), &error);
        }

        /// <summary>Puts it in any space, with no motion implied.</summary>
        public void Teleport(Double3 to, int space = 0)
        {
            ows_error error;
            Check.Ok(Ows.ows_observer_teleport(world.Handle, Id, (uint)space, to.X, to.Y, to.Z, &error), &error);
        }

        /// <summary>Replaces its whole description.</summary>
        public void Set(ObserverOptions options)
        {
            using (var scratch = Scratch.Begin())
            {
                ows_observer_desc desc = Describe(scratch, options);
                ows_error error;
                Check.Ok(Ows.ows_observer_set(world.Handle, Id, &desc, &error), &error);
            }
        }

        /// <summary>With null, as at first, the velocity is estimated from the moves.</summary>
        public void SetVelocity(Double3? velocity)
        {
            Double3 value = velocity.GetValueOrDefault();
            ows_error error;
            double* raw = velocity.HasValue ? &value.X : null;
            Check.Ok(Ows.ows_observer_set_velocity(world.Handle, Id, raw, &error), &error);
        }

        /// <summary>Tells the path ahead, in place of any earlier one.</summary>
        public void SetRoute(ReadOnlySpan<Waypoint> route)
        {
            ows_error error;
            uint count = (uint)route.Length;
            fixed (Waypoint* raw = &MemoryMarshal.GetReference(route))
                Check.Ok(Ows.ows_observer_set_route(world.Handle, Id, (ows_waypoint*)raw, count, &error), &error);
        }

        /// <summary>Makes what a camera sees load first: six times a, b, c, d, with normals inwards. Or none.</summary>
        public void SetView(ReadOnlySpan<double> planes)
        {
            if (!planes.IsEmpty) Check.Room(planes.Length, 24, nameof(planes));
            ows_error error;
            fixed (double* raw = &MemoryMarshal.GetReference(planes))
                Check.Ok(Ows.ows_observer_set_view(world.Handle, Id, planes.IsEmpty ? null : raw, &error), &error);
        }

        /// <summary>Updates the world, and gives its events to onEvent, until this observer is ready.</summary>
        public void Wait(Action<WorldEvent> onEvent, double timeoutS = 30) => world.Block(Id, onEvent, timeoutS);

        /// <summary>The same, and calls upload whenever uploads are waiting, to finish some with SetUsable.</summary>
        public void Wait(Action<WorldEvent> onEvent, Action upload, double timeoutS = 30) =>
            world.Block(Id, onEvent, timeoutS, upload);

        public void Remove()
        {
            ows_error error;
            Check.Ok(Ows.ows_observer_remove(world.Handle, Id, &error), &error);
        }

        ows_observer_info Info
        {
            get
            {
                var raw = new ows_observer_info { struct_size = (uint)sizeof(ows_observer_info) };
                ows_error error;
                Check.Ok(Ows.ows_observer_get_info(world.Handle, Id, &raw, &error), &error);
                return raw;
            }
        }

        static ows_observer_desc Describe(Scratch scratch, ObserverOptions options)
        {
            int count = options.Layers?.Length ?? 0, shapeCount = options.Shapes?.Length ?? 0;
            var desc = new ows_observer_desc
            {
                struct_size = (uint)sizeof(ows_observer_desc),
                space = (uint)options.Space,
                radius = options.Radius,
                required_radius = Check.ZeroAsNone(options.RequiredRadius),
                shape = (uint)(options.Box ? Ows.OWS_SHAPE_BOX : Ows.OWS_SHAPE_SPHERE),
                priority = options.Priority,
                layers = (ows_layer_radius*)scratch.Allocate(checked(count * sizeof(ows_layer_radius))),
                layer_count = (uint)count,
                lod_count = (uint)options.LodCount,
                shapes = (ows_window_shape*)scratch.Allocate(checked(shapeCount * sizeof(ows_window_shape))),
                shape_count = (uint)shapeCount,
                flags = options.ListedOnly ? (uint)Ows.OWS_OBSERVER_LISTED_ONLY : 0,
                name = scratch.Text(options.Name),
            };
            *(Double3*)desc.position = options.Position;
            for (int i = 0; i < count; ++i)
            {
                LayerRadius layer = options.Layers[i];
                desc.layers[i] = new ows_layer_radius
                {
                    layer = (uint)layer.Layer,
                    flags = layer.Skip ? (uint)Ows.OWS_LAYER_SKIP : 0,
                    radius = layer.Radius,
                    required_radius = Check.ZeroAsNone(layer.RequiredRadius),
                    lod_count = (uint)layer.LodCount,
                    priority = layer.Priority,
                };
            }
            for (int i = 0; i < shapeCount; ++i) desc.shapes[i] = options.Shapes[i].ToRaw();
            return desc;
        }
    }
}
