// Four numbers from 0 to 1.
vec4 random(uint bits) {
    bits = (bits ^ bits >> 16) * 0x7FEB352Du;
    bits = (bits ^ bits >> 15) * 0x846CA68Bu;
    return unpackUnorm4x8(bits ^ bits >> 16);
}
