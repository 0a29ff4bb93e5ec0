// From linear light to what the screen is given.

vec3 to_display(vec3 light) {
    light = max(light, 0.0);
    // A film-like curve: a little toe, and a long shoulder that keeps snow's shape.
    vec3 mapped = min(light * (1.08 * light + 0.055) / (light * (light + 0.58) + 0.1), 1.0);
    // Within a level of sRGB's curve above the darkest tones, and much cheaper than pow().
    vec3 encoded = 1.138 * sqrt(mapped) - 0.138 * mapped - 0.03 * (1.0 - mapped);
    // Noise of one level, which hides banding.
    float grain = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));
    return encoded + (grain - 0.5) / 255.0;
}

// The picture in the water stays linear, since it has yet to be reflected.
vec3 to_picture(vec3 light) {
    return REFLECTED ? light : to_display(light);
}
