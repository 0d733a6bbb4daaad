using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>Something that wants part of the world. Changes take effect in the next Update.</summary>
    public sealed unsafe partial class Observer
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

        public long RequiredCells => (long)Info.required_cells;

        /// <summary>Those of RequiredCells that are neither delivered nor known to be absent.</summary>
        public long MissingCells => (long)Info.missing_cells;

        public int Space => (int)Info.space;

        public Double3 Position
        {
            get
            {
                ows_observer_info info = Info;
                return *(Double3*)info.position;
            }
        }

        /// <summary>As given or estimated.</summary>
        public Double3 Velocity
        {
            get
            {
                ows_observer_info info = Info;
                return *(Double3*)info.velocity;
            }
        }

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
        public void Wait(Action<WorldEvent> onEvent, double timeoutS = 30) => world.Wait(Id, onEvent, timeoutS);

        /// <summary>The same, and calls upload whenever uploads are waiting, to finish some with SetUsable.</summary>
        public void Wait(Action<WorldEvent> onEvent, Action upload, double timeoutS = 30) =>
            world.Wait(Id, onEvent, timeoutS, upload);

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
