// Merges sorted runs of ranked states in pairs. Each state finds its place by a search of the other run.
fn each(p: vec4i, part: u32) {
    let run = job.words[0].x;
    let own = get1(p[1] + i32(part));
    let other = min((part ^ run) & ~(run - 1u), job.length);
    var low = other;
    var high = min(other + run, job.length);
    while low < high {
        let middle = (low + high) / 2u;
        if precedes(get1(p[1] + i32(middle)), own) { low = middle + 1u; } else { high = middle; }
    }
    put0(p[0] + i32((part & ~run) + low - other), own);
}
