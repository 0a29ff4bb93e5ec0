// Light is averaged much as it will be seen, so that one bright sample can't swamp the rest.

// The tone curve is close to x / (x + this).
const float MIDDLE_GREY = 0.25;

vec3 compressed(vec3 light) {
    light = clamp(light, 0.0, 200.0);
    return light / (light + MIDDLE_GREY);
}

vec3 expanded(vec3 colour) {
    return MIDDLE_GREY * colour / max(1.0 - colour, 1e-3);
}
