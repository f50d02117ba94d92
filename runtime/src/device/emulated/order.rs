//! Shuffled orders that take no memory.

use fastrand::Rng;

/// Each of `0..count` once, from a random start and by a random stride.
pub fn shuffled(count: u32, random: &mut Rng) -> impl Iterator<Item = u32> + use<> {
    let modulus = u64::from(count.max(1));
    let mut index = random.u64(..modulus);
    let mut stride = random.u64(1..=modulus);
    while common_divisor(stride, modulus) != 1 {
        stride += 1;
    }
    (0..count).map(move |_| {
        index = (index + stride) % modulus;
        index as u32
    })
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}
