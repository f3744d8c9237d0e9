//! Buffers of no elements. OpenCL has none, so their handle is null, and the driver sees it only as a
//! kernel's argument.

use super::Untyped;
use crate::calls::{MemoryHandle, RawMemory};
use crate::memory::flags::Flags;
use crate::memory::storage::Source;
use crate::spec::*;
use crate::{Context, Error, Memory, Result};

impl Untyped {
    pub(crate) fn empty(context: &Context, element: usize, flags: Flags) -> Self {
        let handle = MemoryHandle::null(context.driver());
        let raw = RawMemory { handle, parent: None, bytes: (0..0).into(), image: None };
        Self { memory: Memory::new(raw, context, flags, Source::Driver), len: 0, element }
    }
}

impl Memory {
    /// Whether it is an empty buffer.
    pub(crate) fn has_no_object(&self) -> bool {
        self.raw().bytes.len() == 0
    }

    /// What the getters of an empty buffer give.
    pub(crate) fn answer_without_object(&self, param: &'static Param) -> Result<Value> {
        let answers = [
            (mem::MEM_TYPE.param(), MemObjectType::BUFFER.to_value()),
            (mem::FLAGS.param(), self.storage().flags.for_driver().to_value()),
            (mem::SIZE.param(), 0_usize.to_value()),
            (mem::OFFSET.param(), 0_usize.to_value()),
            (mem::MAP_COUNT.param(), 0_u32.to_value()),
            (mem::HOST_PTR.param(), None::<Handle>.to_value()),
            (mem::ASSOCIATED_MEMOBJECT.param(), None::<Handle>.to_value()),
            (mem::USES_SVM_POINTER.param(), false.to_value()),
            (mem::CONTEXT.param(), Handle::from_raw(self.own_context().as_raw()).to_value()),
        ];
        let answer = answers.into_iter().find(|(known, _)| *known == param);
        answer.map(|(_, value)| value).ok_or_else(|| {
            let message = format!("{}: an empty buffer has no OpenCL object to ask", param.name);
            Error::unsupported(message).with_param(param)
        })
    }
}
