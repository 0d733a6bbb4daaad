// A sky that pales to the haze at the horizon, with a sun and still clouds.
shader_type sky;

uniform vec3 zenith_color : source_color = vec3(0.24, 0.47, 0.82);
uniform vec3 haze_color : source_color = vec3(0.74, 0.83, 0.92);
uniform sampler2D clouds : repeat_enable, filter_linear_mipmap;

void sky() {
	float up = max(EYEDIR.y, 0.0);
	float cover = texture(clouds, 0.16 * EYEDIR.xz / (up + 0.12)).r;
	float to_sun = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0);
	COLOR = mix(haze_color, zenith_color, 1.0 - exp(-3.2 * up));
	COLOR = mix(COLOR, vec3(1.0), 0.85 * smoothstep(0.55, 0.85, cover) * smoothstep(0.0, 0.15, up));
	COLOR += LIGHT0_COLOR * (0.2 * pow(to_sun, 24.0) + smoothstep(0.9993, 0.9997, to_sun));
}
