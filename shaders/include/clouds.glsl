// One layer of cumulus, which the sky shows and the ground is shaded by. Offsets are from the eye, at true scale.

const float CLOUD_DEPTH = 900.0;
// None hides what is nearer than this.
const float NEAREST_CLOUD = 100.0;
// `true_eye` wraps at the first of these and `seconds` at the second, in src/render/uniforms.rs.
const float CLOUD_PERIOD = 98304.0;
const float CLOCK_PERIOD = 8192.0;

// A place in the drifting layer, in periods.
vec2 cloud_place(vec2 offset) {
    return (true_eye.xz + offset) / CLOUD_PERIOD + vec2(seconds / CLOCK_PERIOD + 0.31, 0.57);
}

// `blur` is the mip level for noise that repeats once in a period.
vec4 cloud_noise(vec2 place, float repeats, float blur) {
    return textureLod(noise, place * repeats, blur + log2(repeats));
}

// The weather's and the heaps' shares of a cloud's density, which is above 0 within it.
float cloud_cover(vec2 place) {
    return cloud_noise(place, 1.0, 1.0).b * 0.26 - 0.515;
}

float cloud_heaps(vec2 place, float blur) {
    return cloud_noise(place, 4.0, blur).a * 0.52;
}

// The share of the sun that clouds let by. The eye is always left in the sun.
float unclouded(vec3 ground) {
    if (!CLOUDS) return 1.0;
    vec2 offset = ground.xz * true_scale;
    float strength = smoothstep(1200.0, 4000.0, length(offset)) * cloud_shade;
    float below = cloud_layer.x + 0.3 * CLOUD_DEPTH - ground.y * true_scale;
    vec2 place = cloud_place(offset + sun_in_ground.xz * below / (max(sun_in_ground.y, 0.0) + 0.05));
    strength *= ramp(below, CLOUD_DEPTH);
    return 1.0 - strength * smoothstep(-0.02, 0.12, cloud_cover(place) + cloud_heaps(place, -1.0));
}
