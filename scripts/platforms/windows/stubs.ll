; What Rust's standard library needs of Microsoft's C runtime, and MinGW's lacks.
target datalayout = "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-windows-msvc"

; A panic's type descriptor points to this, and nothing reads it.
@"??_7type_info@@6B@" = global ptr null
@_fltused = global i32 0

; Touches each page of a new stack frame, whose size is in rax.
module asm ".text"
module asm ".globl __chkstk"
module asm "__chkstk: push %rcx; push %rax; lea 24(%rsp),%rcx"
module asm "1: cmp $0x1000,%rax; jb 2f; sub $0x1000,%rcx; test %rcx,(%rcx); sub $0x1000,%rax; jmp 1b"
module asm "2: sub %rax,%rcx; test %rcx,(%rcx); pop %rax; pop %rcx; ret"
