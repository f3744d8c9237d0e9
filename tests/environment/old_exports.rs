//! Exports whose signatures are of version 1: they are hits, and get today's checks.

use crate::cache::{Narrow, integer_image, resealed};
use crate::*;
use cl_info::Buffer;
use cl_info::memory::Access;

/// The offset of the first entry's payload.
const PAYLOAD: usize = 60;

/// An export of one program, with `lines` as its signatures.
fn version_1(env: &Environment, source: &str, lines: &str) -> Vec<u8> {
    let program = env.program(source, "").unwrap();
    let binary = program.binary(env.device()).unwrap();
    resealed(&env.cache().export().unwrap(), |bytes| {
        let text = format!("signatures 1\n{lines}end of signatures\n");
        let payload = [&(binary.len() as u64).to_le_bytes(), &binary[..], text.as_bytes()].concat();
        bytes.truncate(PAYLOAD - 8);
        bytes.extend((payload.len() as u64).to_le_bytes());
        bytes.extend(payload);
    })
}

#[test]
fn an_old_entry_is_a_hit_with_every_check() {
    let source = "typedef struct { float3 at; } body;
        kernel void take(global body* all, read_only image2d_t image) {
            all->at = read_imagef(image, (int2)(0)).xyz;
        }";
    let plain = "take\t4507\t4515\tbody*\tall\t4507\t4512\timage2d_t\timage\n";
    let with_types = format!("{plain}take types\t0\t0\tstruct 16\tmutable\t0\t0\t\tmutable\n");
    for lines in [plain, &with_types] {
        let env = in_memory();
        // SAFETY: the binary is this test's own.
        unsafe { env.cache().import(&version_1(&in_memory(), source, lines)) }.unwrap();
        let mut take = env.program(source, "").unwrap().kernel("take").unwrap();
        assert_eq!(counts(&env), [0, 1, 0, 0]);
        let read_only =
            Buffer::builder(env.context()).access(Access::ReadOnly).from_slice(&[0_f32; 4]);
        let invalid = ErrorKind::InvalidArgument;
        fails(take.set_arg("all", env.buffer(&[Narrow(0)]).unwrap()), invalid, "16 bytes");
        fails(take.set_arg("all", read_only.unwrap()), invalid, "read-only");
        fails(take.set_arg("image", integer_image(&env)), invalid, "for floats");
        take.set_arg("all", env.buffer(&[0_f32; 4]).unwrap()).unwrap();
    }
}
