//! Device memory that the program has let go of, kept for the next allocation.

use std::collections::{BTreeMap, VecDeque};

use crate::device::ALIGNMENT;

/// One allocation of the device's.
#[derive(Debug, PartialEq)]
pub struct Block {
    pub address: usize,
    pub bytes: usize,
}

/// The unit in which the GPU maps large allocations.
const PAGE: usize = 2 << 20;

/// Rounds a size up, by a quarter or a page at most, so that blocks of similar sizes can be reused.
pub fn size_class(bytes: usize) -> usize {
    let step = (bytes.min(8 * PAGE).next_power_of_two() / 8).max(ALIGNMENT);
    bytes.max(1).checked_next_multiple_of(step).unwrap_or(bytes)
}

/// Each block carries the time, on the queues' clock, at which it was let go. Work submitted up
/// to then may still be using it.
#[derive(Default)]
pub struct Pool {
    /// Addresses and times, oldest first, by size.
    blocks: BTreeMap<usize, VecDeque<(usize, u64)>>,
    bytes: usize,
}

impl Pool {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn put(&mut self, block: Block, time: u64) {
        self.bytes += block.bytes;
        let same_size = self.blocks.entry(block.bytes).or_default();
        same_size.push_back((block.address, time));
    }

    /// A block of at least `bytes`, and not much more, that was let go before `time`.
    pub fn take(&mut self, bytes: usize, time: u64) -> Option<Block> {
        let mut fitting = self
            .blocks
            .range_mut(bytes..=bytes.saturating_add(bytes / 4));
        let block = fitting.find_map(|(&bytes, same_size)| {
            let (address, _) = same_size.pop_front_if(|(_, freed)| *freed < time)?;
            Some(Block { address, bytes })
        })?;
        self.bytes -= block.bytes;
        Some(block)
    }

    /// Every block that was let go before `time`.
    pub fn take_all(&mut self, time: u64) -> Vec<Block> {
        let mut taken = Vec::new();
        self.blocks.retain(|&bytes, same_size| {
            let old = same_size.partition_point(|&(_, freed)| freed < time);
            let blocks = same_size.drain(..old);
            taken.extend(blocks.map(|(address, _)| Block { address, bytes }));
            !same_size.is_empty()
        });
        self.bytes -= taken.iter().map(|block| block.bytes).sum::<usize>();
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_waste_little() {
        for bytes in [0, 1, 256, 257, 5000, 1 << 20, (1 << 20) + 1, (40 << 30) + 1] {
            let class = size_class(bytes);
            assert!(class >= bytes && class.is_multiple_of(ALIGNMENT));
            assert!(class - bytes <= (bytes / 4).clamp(ALIGNMENT, PAGE));
            assert_eq!(size_class(class), class);
        }
    }

    #[test]
    fn agrees_with_a_list_of_blocks() {
        let mut dice = fastrand::Rng::with_seed(2);
        let mut pool = Pool::default();
        let mut model: Vec<(Block, u64)> = Vec::new();
        for now in 20..4000u64 {
            let bytes = size_class(dice.usize(..8000));
            let time = now - dice.usize(..20) as u64;
            let suits = |(block, freed): &(Block, u64)| {
                *freed < time && (bytes..=bytes + bytes / 4).contains(&block.bytes)
            };
            match dice.usize(..50) {
                0 => {
                    let before = model.len();
                    model.retain(|(_, freed)| *freed >= time);
                    assert_eq!(pool.take_all(time).len(), before - model.len());
                }
                1..25 => {
                    let address = now as usize;
                    pool.put(Block { address, bytes }, now);
                    model.push((Block { address, bytes }, now));
                }
                _ => match pool.take(bytes, time) {
                    Some(block) => {
                        let index = model.iter().position(|(kept, _)| *kept == block);
                        assert!(suits(&model.remove(index.unwrap())));
                    }
                    None => assert!(!model.iter().any(suits)),
                },
            }
            let kept: usize = model.iter().map(|(block, _)| block.bytes).sum();
            assert_eq!(pool.bytes(), kept);
        }
    }
}
