//! Host memory with room between its rows.

use super::bytes::{Block, Place};
use super::world::World;
use cl_info::Result;
use cl_info::event::Submit;
use cl_info::memory::Region;

/// Reads or writes `block`, whose elements have this size, with such memory.
pub fn transfer(
    world: &mut World,
    (block, element, place): (Block, usize, &Place),
    read: impl FnOnce(Submit<'_>, Region, &mut [u8]) -> Result<()>,
    write: impl FnOnce(Submit<'_>, Region, &[u8]) -> Result<()>,
) -> Result<bool> {
    let [width, height] = [0, 1].map(|axis| block.size[axis] + world.random.below(3));
    let region = block.region().host_row_pitch(width).host_slice_pitch(height);
    let used = Block { origin: [0; 3], ..block }.addresses(0, element, [width, height]);
    let spare = world.random.below(2) * 5;
    let mut host = world.random.bytes(used.last().unwrap() + 1 + spare);
    world.note(format!("  {region:?}"));
    if world.random.one_in(2) {
        return world.write(place, |on, data| {
            used.iter().zip(data).for_each(|(at, byte)| host[*at] = *byte);
            write(on, region, &host)
        });
    }
    world.read(place, |on, to| {
        let mut expected = host.clone();
        read(on, region, &mut host)?;
        for (at, to) in used.iter().zip(to) {
            (*to, expected[*at]) = (host[*at], host[*at]);
        }
        assert!(host == expected, "a byte between the rows has changed");
        Ok(())
    })
}
