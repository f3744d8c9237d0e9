//! Which reproducer belongs to which workaround, in the order of the library's table.

use super::Reach::{self, Part, Race, Whole};
use super::rig::{Outcome, Rig};
use super::{Reproducer, Variables};
use super::{aliases, buffers, caches, endings, images, order, programs, sub_devices, svm};

/// The GNU C library then overwrites freed memory, so that a use of it shows.
const SPOIL_FREED_MEMORY: Variables =
    &[("GLIBC_TUNABLES", "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0")];

const fn new(quirk: &'static str, reach: Reach, work: fn(&Rig) -> Outcome) -> Reproducer {
    let processes: &[Variables] = &[&[]];
    Reproducer { quirk, reach, work, processes, hidden_by: None, is_only_for_its_drivers: false }
}

impl Reproducer {
    const fn in_processes(self, processes: &'static [Variables]) -> Self {
        Self { processes, ..self }
    }

    const fn spoiling_freed_memory(self) -> Self {
        self.in_processes(&[SPOIL_FREED_MEMORY])
    }

    const fn hidden_by(self, quirk: &'static str) -> Self {
        Self { hidden_by: Some(quirk), ..self }
    }

    const fn only_for_its_drivers(self) -> Self {
        Self { is_only_for_its_drivers: true, ..self }
    }
}

/// Every reproducer.
pub const REPRODUCERS: &[Reproducer] = &[
    new("is-not-thread-safe", Race, order::threads_launch_and_read),
    new("crashes-in-ending-thread", Part, endings::launch_as_thread_ends).spoiling_freed_memory(),
    new("runs-commands-only-when-waited-for", Part, order::flush_behind_user_event),
    new("finish-returns-early", Race, order::status_after_finish),
    new("status-waits-for-whole-flush", Whole, order::status_ahead_of_user_event),
    new("waiting-threads-deadlock", Race, order::threads_wait_on_unordered_queue),
    new("last-command-hangs-released-queue", Race, order::drop_unordered_queue_as_it_ends),
    new("exit-crashes-pending-launches", Race, endings::exit_with_launch_pending)
        .in_processes(&[&[], &[]]),
    new("exit-crashes-other-threads", Race, endings::exit_while_thread_builds)
        .in_processes(&[&[], &[]]),
    new("builds-crash-after-exit", Part, endings::build_after_exit).spoiling_freed_memory(),
    new("launches-crash-after-exit", Part, endings::launch_after_exit).spoiling_freed_memory(),
    new("launch-does-not-retain-all-arguments", Part, images::drop_image_before_its_launch)
        .spoiling_freed_memory(),
    new("sub-buffer-offset-is-wrong-in-copies", Whole, buffers::shaped_copies_on_sub_buffer),
    new("sub-buffer-list-is-unguarded", Race, buffers::drop_sub_buffers_beside_commands)
        .spoiling_freed_memory(),
    new("gaps-between-sub-buffers-are-freed-early", Part, buffers::command_outlives_sub_buffer)
        .spoiling_freed_memory(),
    new("overlapping-sub-buffers-are-tied", Race, buffers::overlap_sub_buffers)
        .spoiling_freed_memory(),
    new("deferred-commands-outlive-their-events", Race, order::drop_events_behind_user_event)
        .spoiling_freed_memory(),
    new("late-allocation-crashes", Part, buffers::run_out_of_memory).only_for_its_drivers(),
    new("aliases-are-tracked-whole", Race, buffers::use_aliases_on_two_queues),
    new("abandoned-mapping-loses-bytes", Race, buffers::abandon_mapping),
    new("no-images-over-sub-buffers", Whole, images::make_image_over_sub_buffer),
    new("kernels-take-no-image-over-sub-buffer", Whole, images::launch_on_image_over_sub_buffer),
    new("images-lose-their-sub-buffer", Part, aliases::mix_images_and_buffers),
    new("lone-buffer-image-crashes", Whole, images::launch_on_buffer_image_alone),
    new("no-images-over-given-memory", Whole, images::make_image_over_given_memory),
    new("mappings-copy-whole-objects", Part, images::write_beside_mapping),
    new("mapping-mistakes-layers", Whole, images::map_later_layers)
        .hidden_by("mappings-copy-whole-objects"),
    new("row-pitch-equal-to-height-is-ignored", Whole, buffers::copy_columns_of_square),
    new("image-to-buffer-offset-counts-pixels", Whole, images::copy_to_offset_in_buffer),
    new("image-fill-ignores-sub-buffer-offset", Whole, images::fill_image_over_sub_buffer),
    new("migration-races-with-commands", Race, buffers::migrate_beside_commands),
    new("usm-pointer-list-needs-indirect-flags", Whole, svm::follow_unified_pointer),
    new("svm-parameters-stay-svm", Whole, svm::pass_buffer_after_shared_memory),
    new("svm-allocation-races-with-freeing", Race, svm::threads_allocate_and_free),
    new("launch-follows-stale-svm-list", Part, svm::launch_after_freeing_listed_memory)
        .spoiling_freed_memory(),
    new("sub-devices-corrupt-mapped-memory", Race, sub_devices::map_on_two_sub_devices),
    new("image-copies-mistake-layers", Whole, images::copy_between_layers),
    new("no-copies-between-buffers-and-1d-arrays", Whole, images::copy_between_buffer_and_1d_array),
    new("migration-crashes", Race, buffers::migrate_sub_buffers),
    new("long-fills-go-astray", Whole, buffers::fill_over_four_gibibytes).only_for_its_drivers(),
    new("global-offset-is-an-int", Whole, programs::launch_at_far_offset).only_for_its_drivers(),
    new("volume-fill-hangs", Race, order::fill_volume_behind_user_event),
    new("own-local-memory-is-counted-twice", Whole, programs::use_most_local_memory),
    new("own-local-memory-is-not-reported", Whole, programs::use_too_much_local_memory),
    new("waiting-thread-runs-kernels", Race, programs::wait_on_a_small_stack),
    new("loop-exit-is-dropped", Whole, programs::leave_loop_by_its_first_exit),
    new("packed-struct-by-value-is-misread", Whole, programs::pass_packed_struct),
    new("aligned-struct-by-value-is-misplaced", Whole, programs::pass_aligned_struct),
    new("vector-alignment-is-capped", Whole, programs::lay_out_vectors),
    new("stray-option-crashes", Part, programs::pass_unknown_option_with_value),
    new("option-value-needs-equals-sign", Whole, programs::limit_registers),
    new("options-are-split-at-quotes", Whole, programs::pass_option_with_quotes),
    new("own-cache-overlooks-headers", Part, caches::change_header),
    new("argument-info-breaks-empty-kernels", Whole, programs::build_kernel_without_parameters),
    new("log-ignores-line-directives", Whole, programs::fail_after_line_directive)
        .only_for_its_drivers(),
    new("reports-quote-wrong-lines", Whole, programs::overrun_after_line_directive)
        .only_for_its_drivers(),
    new("images-are-lost-in-functions", Part, images::read_tensor_in_image),
    new("linker-wants-one-spirv-version", Part, programs::link_two_parts),
    new("empty-program-is-not-built", Whole, programs::ask_program_without_kernels),
    new("sub-devices-are-listed-as-their-root", Whole, sub_devices::list_sub_devices),
    new("image-commands-crash-on-sub-devices", Whole, sub_devices::image_commands_on_sub_device),
    new("queues-do-not-retain-sub-devices", Race, sub_devices::drop_sub_device_with_work)
        .spoiling_freed_memory(),
    new("separate-compilation-crashes", Part, programs::link_two_parts),
    new("image-layers-are-lost", Whole, images::transfer_all_layers),
    new("binary-takes-another-compile", Part, caches::store_beside_jump_over_barrier)
        .only_for_its_drivers(),
    new("creating-kernel-compiles-it", Part, caches::store_beside_recursion).only_for_its_drivers(),
    new("processes-share-unpacked-binaries", Race, caches::load_one_binary_twice)
        .in_processes(&[&[], &[("POCL_KERNEL_CACHE", "0")]])
        .only_for_its_drivers(),
    new("config-variables-change-the-build", Part, caches::change_compiler_variable)
        .in_processes(&[&[], &[("CL_CONFIG_USE_FAST_RELAXED_MATH", "1")]])
        .only_for_its_drivers(),
];

const ONLY_SPEED: &str = "it changes only the speed";
const NO_FAULT: &str = "it is a shortcut, and mends no fault";
const SAME_RESULTS: &str = "the variables change the code, and not its results";

/// The other workarounds, each with the reason why it has none. None of them can mend a failure.
pub const WITHOUT_REPRODUCER: &[(&str, &str)] = &[
    ("ordinary-memory-moves-slowly", ONLY_SPEED),
    ("host-allocated-memory-is-pinned", NO_FAULT),
    ("new-buffers-are-slow", ONLY_SPEED),
    ("first-use-waits-for-queue", ONLY_SPEED),
    ("freeing-waits-for-kernels", ONLY_SPEED),
    ("bears-commands-while-mapped", NO_FAULT),
    ("failed-launch-fails-later-commands", NO_FAULT),
    ("pocl-variables-change-the-build", SAME_RESULTS),
    ("oclgrind-variables-change-the-build", SAME_RESULTS),
    ("time-stamps-are-ticks", "no result depends on it, only the times that are reported"),
    ("lists-no-device-until-enabled", "it only adds a hint to messages"),
];
