// Keeps the elements whose column less their row is from numbers[0] to numbers[1], as VARIANT unsigned
// integers each, and makes the others 0. i counts the rows of all the matrices, of which each has numbers[2].
// @kernel tril launch_tril all
// @kernel triu launch_triu all
// @variants many
// @programs unsigned: 1
// @programs uint32 uint64: 2
// @provides triangle
// @depends index axes element

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    const int64_t diagonal = j - i % v->numbers[2];
    const bool kept = diagonal >= v->numbers[0] && diagonal <= v->numbers[1];
    at = along(locate(at, v, 0, v->outer_axes, i), v, v->outer_axes, j);
    for (int part = 0; part < VARIANT; part++)
        (&AT(element, at, 0))[part] = kept ? (&AT(element, at, 1))[part] : (element)0;
}
