// Gives the place that an index names. One out of range is reported in operand 6, and gives no place.
fn checked(index: vec2u) -> u32 {
    let size = job.words[0].x;
    let wraps = job.words[0].y != 0u && index.y >= SIGN;
    let place = select(index, add_wide(index, vec2u(size, 0u)), wraps);
    if place.y == 0u && place.x < size { return place.x; }
    put6(0, index);
    return ~0u;
}
