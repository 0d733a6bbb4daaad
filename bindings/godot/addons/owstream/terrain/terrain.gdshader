// Colours the ground by its height and its slope. Heights are in world units.
shader_type spatial;
render_mode specular_disabled;

uniform vec3 shore_color : source_color = vec3(0.76, 0.70, 0.52);
uniform vec3 low_color : source_color = vec3(0.36, 0.48, 0.22);
uniform vec3 high_color : source_color = vec3(0.47, 0.47, 0.28);
uniform vec3 rock_color : source_color = vec3(0.44, 0.41, 0.37);
uniform vec3 snow_color : source_color = vec3(0.93, 0.95, 0.98);
/** The shore lies below this height. */
uniform float shore_height = -1.0;
/** Snow lies above this height. On the way up to it, the low colour turns into the high one. */
uniform float snow_height = 2500.0;
/** Ground that is steeper than this is rock. */
uniform float rock_degrees : hint_range(0.0, 90.0) = 36.0;
/** How wide the largest patches of lighter and darker ground are. */
uniform float patch_size = 90.0;

varying float height;
varying vec3 ground_normal;

float scatter(vec2 corner) {
	uvec2 whole = uvec2(ivec2(corner));
	uint bits = (whole.x * 2654435761u) ^ (whole.y * 2246822519u);
	bits = (bits ^ (bits >> 15u)) * 3266489917u;
	return float(bits >> 16u) / 65535.0 - 0.5;
}

// Smooth noise from -0.5 to 0.5, which fades out where its grain is finer than a pixel.
float mottle(vec2 point) {
	vec2 corner = floor(point);
	vec2 part = smoothstep(0.0, 1.0, point - corner);
	float north = mix(scatter(corner), scatter(corner + vec2(1.0, 0.0)), part.x);
	float south = mix(scatter(corner + vec2(0.0, 1.0)), scatter(corner + vec2(1.0)), part.x);
	return mix(north, south, part.y) * (1.0 - smoothstep(0.3, 1.0, length(fwidth(point))));
}

void vertex() {
	height = VERTEX.y;
	ground_normal = NORMAL;
}

void fragment() {
	// UV2 is the place on the map, so the pattern stays where it is when the origin shifts.
	vec2 place = UV2 / patch_size;
	float broad = mottle(place);
	float fine = mottle(place * 5.3) + 0.6 * mottle(place * 31.0);
	float grain = mottle(place * 173.0) + mottle(place * 587.0);
	float rise = (height - shore_height) / (snow_height - shore_height) + 0.1 * broad + 0.03 * fine;
	float steepness = degrees(acos(clamp(normalize(ground_normal).y, 0.0, 1.0))) + 8.0 * broad + 5.0 * fine;
	float rock = smoothstep(rock_degrees - 4.0, rock_degrees + 4.0, steepness + 25.0 * smoothstep(0.6, 1.0, rise));
	float snow = smoothstep(0.97, 1.03, rise) * (1.0 - smoothstep(rock_degrees + 6.0, rock_degrees + 16.0, steepness));

	vec3 color = mix(low_color, high_color, smoothstep(0.0, 0.8, rise + 0.5 * broad));
	color = mix(shore_color, color, smoothstep(-0.7, 0.7, height - shore_height + fine));
	color = mix(color, rock_color, rock) * (1.0 + 0.12 * broad + 0.14 * fine + 0.07 * grain);
	ALBEDO = mix(color, snow_color, snow);
	ROUGHNESS = 1.0;
}
