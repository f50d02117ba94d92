//! Which threads of a block may run, and what the others wait for.

use fastrand::Rng;

use super::fault::Fault;
use super::port::Exchange;

const WARP: usize = 32;

pub struct Barriers {
    ready: Vec<usize>,
    at_block_sync: Vec<usize>,
    /// For each thread, the exchange at which it waits.
    exchanges: Vec<Option<Exchange>>,
    /// For each warp, the lanes that wait at an exchange.
    exchanging: Vec<u32>,
}

impl Barriers {
    pub fn new(threads: usize) -> Self {
        Self {
            ready: (0..threads).collect(),
            at_block_sync: Vec::new(),
            exchanges: vec![None; threads],
            exchanging: vec![0; threads.div_ceil(WARP)],
        }
    }

    /// Any thread that can run; it is then taken to be running.
    pub fn choose(&mut self, random: &mut Rng) -> Option<usize> {
        let count = self.ready.len();
        (count > 0).then(|| self.ready.swap_remove(random.usize(..count)))
    }

    pub fn sync_block(&mut self, thread: usize) {
        self.at_block_sync.push(thread);
        if self.at_block_sync.len() == self.exchanges.len() {
            self.ready.append(&mut self.at_block_sync);
        }
    }

    /// # Safety
    /// The exchange's pointers must stay valid until the thread is chosen again.
    pub unsafe fn exchange(&mut self, thread: usize, exchange: Exchange) -> Result<(), Fault> {
        let (warp, mask) = (thread / WARP, exchange.mask);
        let in_mask = |lane: usize| lane < WARP && mask >> lane & 1 == 1;
        if !in_mask(thread % WARP) || !in_mask(exchange.lane as usize) {
            return Err(Fault::Other(
                "a warp operation uses a lane outside its mask".to_owned(),
            ));
        }
        self.exchanges[thread] = Some(exchange);
        self.exchanging[warp] |= 1 << (thread % WARP);
        if self.exchanging[warp] & mask != mask {
            return Ok(());
        }

        let lanes = &self.exchanges[warp * WARP..];
        let members = (0..WARP).filter(|&lane| in_mask(lane));
        let agrees = |other: Exchange| other.mask == mask && other.bytes == exchange.bytes;
        if !members.clone().all(|lane| lanes[lane].is_some_and(agrees)) {
            return Ok(());
        }
        for lane in members {
            if let Some(reader) = lanes[lane].filter(|reader| reader.bytes > 0)
                && let Some(source) = lanes[reader.lane as usize]
            {
                // SAFETY: both threads still wait, and they agree on the size.
                unsafe { reader.result.copy_from(source.value, reader.bytes) };
            }
            self.ready.push(warp * WARP + lane);
        }
        self.exchanging[warp] &= !mask;
        Ok(())
    }
}
