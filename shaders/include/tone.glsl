// From linear light to the values that a screen is given.
vec3 tone_mapped(vec3 light) {
    light = max(light, 0.0);
    // A film-like curve: a little toe, and a long shoulder that keeps snow's shape.
    vec3 mapped = min(light * (1.08 * light + 0.072) / (light * (light + 0.58) + 0.1), 1.0);
    // Within a level of sRGB's curve above the darkest tones, and much cheaper than pow().
    return 1.138 * sqrt(mapped) - 0.138 * mapped - 0.03 * (1.0 - mapped);
}

// With noise of one level, which hides banding.
vec3 dithered(vec3 colour, vec2 pixel) {
    float grain = fract(dot(pixel, vec2(0.7548777, 0.5698403)));
    return colour + (grain - 0.5) / 255.0;
}
