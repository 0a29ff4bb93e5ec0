// From a stored colour to linear light.
vec3 from_srgb(vec3 colour) {
    return colour * (colour * (colour * 0.305 + 0.682) + 0.013);
}
