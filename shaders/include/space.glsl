// A planet's air from outside it. The air along a ray is Chapman's function, as `transmitted` in
// src/render/atmosphere.rs approximates it, and all of its light is taken to come from where it is densest.
// Lengths are kilometres.

float ball_radius() {
    return -body_centre.y / 1000.0;
}

// The air from a point out to space, as kilometres of it at sea level.
float air_beyond(vec3 point, vec3 direction) {
    float scale_height = scale_heights.x / 1000.0, radius = length(point), rise = dot(point, direction) / radius;
    float grazing = sqrt(1.5708 * ball_radius() / scale_height);
    vec2 densities = exp(min((ball_radius() - vec2(radius, length(cross(point, direction)))) / scale_height, vec2(0.5, 9.0)));
    float upward = densities.x * grazing / ((grazing - 1.0) * abs(rise) + 1.0);
    return scale_height * (rise >= 0.0 ? upward : max(2.0 * grazing * densities.y - upward, 0.0));
}

// The light that so much air sends along a ray, from round a point.
vec3 airglow(vec3 point, vec3 direction, float column) {
    vec3 sun = normalize(mat3(to_ball) * to_sun), depth = space_air * column;
    // Thick air is seen only where it begins.
    float above = scale_heights.x / 1000.0 * (1.0 + log(1.0 + depth.b));
    vec3 sunlight = exp(-space_air * air_beyond(normalize(point) * (max(length(point), ball_radius()) + above), sun));
    float toward = dot(direction, sun), phase = 0.22 * (1.0 + toward * toward) + 0.1;
    return sun_light.g * sunlight * phase * (1.0 - exp(-depth));
}

// The share of noon's light that there is at a point, with a little left by night.
vec3 daylight(vec3 point) {
    float rise = dot(normalize(point), normalize(mat3(to_ball) * to_sun));
    if (AIRLESS) return vec3(mix(0.04, 1.0, smoothstep(-0.03, 0.05, rise)));
    return mix(vec3(0.012, 0.016, 0.03), vec3(1.0), smoothstep(vec3(-0.1), vec3(0.16, 0.22, 0.3), vec3(rise)));
}

// As `haze` gives them.
void haze_from_space(vec3 place, out vec3 transmittance, out vec3 inscatter) {
    vec3 eye = to_ball[3].xyz, point = (to_ball * vec4(place, 1.0)).xyz, back = normalize(mat3(to_ball) * -place);
    float column = max(air_beyond(point, back) - air_beyond(eye, back), 0.0);
    transmittance = exp(-space_air * column) * daylight(point);
    inscatter = AIRLESS ? vec3(0.0) : airglow(point, -back, column);
}

// The air against black, and a plain sea where the map doesn't cover its planet.
vec3 sky_from_space(vec3 direction) {
    const vec3 SEA = vec3(0.004, 0.014, 0.028);
    vec3 eye = to_ball[3].xyz, way = normalize(mat3(to_ball) * direction);
    float ahead = max(-dot(eye, way), 0.0);
    vec3 lowest = eye + way * ahead;
    float inside = ball_radius() * ball_radius() - dot(lowest, lowest);
    if (inside < 0.0) return airglow(lowest, way, air_beyond(eye, way));
    vec3 transmittance, inscatter;
    haze_from_space(direction * (ahead - sqrt(inside)) / length(mat3(to_ball) * direction), transmittance, inscatter);
    return SEA * sun_light * transmittance + inscatter;
}
