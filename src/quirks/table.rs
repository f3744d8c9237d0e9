//! What is wrong with which driver. The tables in `docs/reference/workarounds.md` are made from these two.

use super::drivers::{
    APPLE, INTEL, NVIDIA, OCLGRIND, POCL, POCL_ON_ARM, POCL_REMOTE, RUSTICL, UNTESTED,
};
use super::rows::{on_every_driver, quirks};

quirks! {
    IsNotThreadSafe [OCLGRIND]
        "Calls from two threads crash, whatever the objects"
        => "One thread calls it at a time";
    CrashesInEndingThread [OCLGRIND]
        "Called by the destructor of a thread-local value that is older than the thread's first call, it corrupts the heap"
        => "Such calls are refused, and objects that are dropped there are not released";
    RunsCommandsOnlyWhenWaitedFor [OCLGRIND]
        "A command runs only inside a flush or a wait, which spins for ever behind a closed user event. Commands pass barriers"
        => "Each command is run as it is enqueued, or when the last `UserEvent` ahead of it opens";
    FinishReturnsEarly [RUSTICL]
        "`clFinish` can return before the commands have ended, and a marker can end before their events say so"
        => "Two markers are waited for instead, one after the other";
    LoopExitIsDropped [RUSTICL.before(25)]
        "A loop with a `long` counter loses one of two exits as it is unrolled, and runs past its bound"
        => "Checked kernels keep every check, even those that can be proven";
    StatusWaitsForWholeFlush [RUSTICL.before(25)]
        "A command's status stays unfinished while one that was flushed with it waits for a user event"
        => "The queue is flushed ahead of each command that is behind a closed user event";
    WaitingThreadsDeadlock [INTEL]
        "Threads that wait at the same time can deadlock while an out-of-order queue has work"
        => "Once there has been such a queue, an event is polled until it has ended, and only then waited for";
    WaitingThreadRunsKernels [INTEL]
        "A thread that waits runs work-groups on its own stack, which large private arrays overflow"
        => "Once there has been a checked kernel with over 16 KiB of those, an event is polled until it has ended, and only then waited for";
    LastCommandHangsReleasedQueue [INTEL]
        "Its thread hangs if an out-of-order queue is released before, or just as, its last command ends"
        => "A dropped one is kept until a later queue is dropped, at least a second after that end";
    ExitCrashesPendingLaunches [INTEL, POCL, RUSTICL, UNTESTED]
        "A process crashes if it ends while a launch is being compiled, or on Intel's while a mapping is being ended"
        => "The exit waits for the commands that can still end, for at most 10 s";
    ExitCrashesOtherThreads [INTEL, NVIDIA, OCLGRIND, POCL, RUSTICL, UNTESTED]
        "A process crashes if it ends while another thread lists devices, builds or works"
        => "The exit waits for calls that have begun, within the same 10 s, and other threads pause at their next unless an exit handler waits for them";
    BuildsCrashAfterExit [INTEL, NVIDIA, OCLGRIND, POCL, RUSTICL, UNTESTED]
        "A build crashes once the driver's own exit handlers have run"
        => "It is refused in an exit handler that is older than the first use of OpenCL";
    LaunchesCrashAfterExit [INTEL, RUSTICL]
        "A launch crashes, or on rusticl can hang on freed memory, once the driver's own exit handlers have run"
        => "It is refused in such a handler too";
    LaunchDoesNotRetainAllArguments [POCL]
        "A waiting launch does not retain its samplers and 1D buffer images"
        => "A dropped one is kept until the earlier launches have run";
    SubBufferOffsetIsWrongInCopies [POCL.before(7), RUSTICL]
        "Rectangle and image copies crash on a sub-buffer, or use the wrong bytes"
        => "They are given the parent buffer, with the offset added";
    SubBufferListIsUnguarded [POCL.since(6)]
        "A command on a buffer crashes if one of its sub-buffers is being freed"
        => "Sub-buffers are freed between commands, which are enqueued one at a time once there are any";
    GapsBetweenSubBuffersAreFreedEarly [POCL.since(6)]
        "A command on a buffer that has sub-buffers uses freed memory, if it outlives them all"
        => "The first sub-buffer is preceded by one of the whole buffer, unless the context has several devices and one has memory of its own";
    OverlappingSubBuffersAreTied [NVIDIA]
        "Making a sub-buffer that overlaps another breaks the unfinished commands on that memory, and releasing the older of two crashes"
        => "Making one waits for those commands, and is refused if one is behind a closed user event. Such sub-buffers are released together, newest first, and those still in use are made again";
    DeferredCommandsOutliveTheirEvents [NVIDIA]
        "Its thread uses freed memory if the event of a command behind a user event is released as that ends"
        => "Such events are kept for a second longer, or for 10 ms if their context is dropped";
    OrdinaryMemoryMovesSlowly [NVIDIA]
        "A transfer that does not block copies ordinary memory on one thread, and takes 10 to 70 µs longer than one that does"
        => "Large ones are staged, as blocking ones are on every device with memory of its own. A small blocking one waits for its turn, and then blocks in the driver";
    HostAllocatedMemoryIsPinned [NVIDIA]
        "This is no fault. `CL_MEM_ALLOC_HOST_PTR` memory is fast for the host and for transfers, which OpenCL does not promise"
        => "It is used at once. On any other GPU it is measured first";
    NewBuffersAreSlow [INTEL]
        "Even a small buffer's pages are new each time, and passing its contents as it is created takes half as long again as writing them"
        => "Contents above 64 KiB are written, and `zeros` waits for its fill";
    FirstUseWaitsForQueue [NVIDIA]
        "The first command on an object that was given contents as it was created waits for its whole queue"
        => "Contents are written on a private queue";
    FreeingWaitsForKernels [NVIDIA]
        "Freeing memory waits for every running kernel, and holds up the launches of other threads"
        => "It is put off until the context is idle, or until 1,024 objects or a quarter of the device's memory are waiting";
    LateAllocationCrashes [POCL]
        "Memory is allocated at its first use, and the process crashes if there is none"
        => "On a CPU, an object above 1 MiB gets `CL_MEM_ALLOC_HOST_PTR`, and is thus allocated at once";
    BearsCommandsWhileMapped [INTEL, NVIDIA, OCLGRIND, POCL, RUSTICL]
        "This is no fault. It is known to allow commands on the other bytes of an object that is partly mapped, which OpenCL does not promise"
        => "The driver makes such mappings. On any other they are copies";
    FailedLaunchFailsLaterCommands [NVIDIA]
        "This is no fault. When a launch fails, so do the commands behind it in an in-order queue, which OpenCL does not promise"
        => "A launch there gets no event. On any other driver each has one, so that its failure is seen";
    AliasesAreTrackedWhole [NVIDIA]
        "Using a buffer and its sub-buffer at once, or either on two queues, corrupts them, whichever bytes are used"
        => "Transfers and mappings wait for all such commands";
    AbandonedMappingLosesBytes [NVIDIA]
        "If a mapping for writing and its end are both waiting, a shorter one at that place destroys their bytes"
        => "A mapping for writing that does not block is a copy";
    NoImagesOverSubBuffers [POCL]
        "No image can be made over a sub-buffer"
        => "One that starts where its parent does is made over that, and others are refused";
    KernelsTakeNoImageOverSubBuffer [RUSTICL]
        "A launch on an image over a sub-buffer fails, or uses the start of the parent buffer"
        => "One that starts where its parent does is made over that, and others are refused as arguments";
    ImagesLoseTheirSubBuffer [NVIDIA]
        "An image over a sub-buffer keeps to the place where a kernel first used it, though a command on the parent can move the bytes"
        => "Each launch gets a new image";
    LoneBufferImageCrashes [POCL.before(7)]
        "A launch crashes if its only memory object is an image over a buffer"
        => "It is refused";
    NoImagesOverGivenMemory [RUSTICL.before(25)]
        "No image can be made over a buffer that uses the program's own memory"
        => "It is refused";
    MappingsCopyWholeObjects [RUSTICL]
        "Ending a mapping of an image, of the program's own memory or on a card writes the whole object back"
        => "A mapping of part of such an object is a copy";
    MappingMistakesLayers [RUSTICL.before(25)]
        "Mapping a 1D array from any layer but the first gives the wrong pixels"
        => "Such a mapping is a copy";
    RowPitchEqualToHeightIsIgnored [RUSTICL.since(23)]
        "A rectangle or an image region is copied as if its rows had no gaps, if the row pitch at both ends equals its height"
        => "Its first row gets a command of its own. A mapping of an image that is taller than wide is a copy";
    ImageToBufferOffsetCountsPixels [RUSTICL.since(23)]
        "A copy from an image to a buffer takes the offset for a number of pixels, and so writes other bytes or corrupts the heap"
        => "Unless the offset is zero, it goes through a temporary buffer";
    ImageFillIgnoresSubBufferOffset [RUSTICL.since(23)]
        "Filling a 2D image over a sub-buffer writes at the start of the parent buffer"
        => "A temporary image is filled and copied";
    MigrationRacesWithCommands [POCL.before(7)]
        "Migrating an object that another thread is using frees an event twice"
        => "Where all memory is the host's, nothing needs moving. Elsewhere commands are enqueued one at a time from then on";
    UsmPointerListNeedsIndirectFlags [INTEL]
        "A launch fails if it lists unified shared memory that it reaches through pointers"
        => "The kernel is also allowed indirect access to all memory of that kind";
    SvmParametersStaySvm [NVIDIA]
        "A parameter that has been given shared memory takes no buffer or null afterwards"
        => "Such a launch gets a new `cl_kernel`";
    SvmAllocationRacesWithFreeing [NVIDIA]
        "While another thread frees shared memory, `clSVMAlloc` gives nothing, or memory that commands refuse"
        => "One thread allocates or frees it at a time";
    LaunchFollowsStaleSvmList [NVIDIA]
        "A launch crashes if shared memory that an earlier one listed has been freed"
        => "No launch is made with such a list";
    SubDevicesCorruptMappedMemory [INTEL]
        "Memory is corrupted if one sub-device uses a buffer that is mapped on another, or if two map it in turn"
        => "In a context of several devices, a mapping is a copy, unless it is for writing, of the whole object, and on the first device";
    ImageCopiesMistakeLayers [NVIDIA, RUSTICL]
        "A copy between images uses the wrong layers of an array"
        => "It goes through a temporary buffer";
    NoCopiesBetweenBuffersAnd1dArrays [NVIDIA]
        "Every copy between a buffer and a 1D image array is refused"
        => "It goes through a temporary 2D image, a layer at a time";
    MigrationCrashes [NVIDIA]
        "Migrating can crash, above all with sub-buffers"
        => "`migrate` is a marker, and the driver moves the memory when a command needs it";
    LongFillsGoAstray [NVIDIA]
        "A fill that reaches 2³¹ patterns into a buffer writes other bytes, hangs or loses the context"
        => "A temporary buffer is filled and copied, and shared memory is filled in pieces";
    GlobalOffsetIsAnInt [NVIDIA]
        "A global offset of 2³¹ or more gives work-items wrong IDs"
        => "The launch is refused";
    VolumeFillHangs [NVIDIA]
        "Filling a 3D image behind a closed user event can hang"
        => "A temporary buffer is filled and copied";
    OwnLocalMemoryIsCountedTwice [RUSTICL.before(24)]
        "A kernel's own local memory is reported at twice its size"
        => "Half of it counts towards the limit";
    OwnLocalMemoryIsNotReported [POCL.since(4).before(7)]
        "A kernel's own local memory is reported as zero, and a launch with too much aborts"
        => "It is counted in the source, or else read from the program's binary";
    PackedStructByValueIsMisread [RUSTICL]
        "A kernel misreads a packed struct that is passed by value, if a number in it lands misaligned"
        => "Those launches are refused";
    AlignedStructByValueIsMisplaced [POCL.before(7)]
        "A struct by value arrives as garbage, or crashes the launch, if `aligned` raises its alignment. On i686 a `long`, a `double` or a vector in it is enough"
        => "The kernels of such a source are inlined into the driver's launcher";
    VectorAlignmentIsCapped [POCL_ON_ARM]
        "Vectors are aligned to at most 16 bytes on aarch64 and 8 on armv7, so structs that hold larger ones have another layout than OpenCL specifies"
        => "The vector types are declared again ahead of the source, with their specified alignment";
    StrayOptionCrashes [OCLGRIND, RUSTICL]
        "A stray word among the build options crashes the compiler"
        => "It is refused, on every driver. A vendor's option is joined to its value with `=`";
    OptionValueNeedsEqualsSign [NVIDIA]
        "`-cl-nv-maxrregcount 32` is refused"
        => "The option is joined to its value with `=`";
    OptionsAreSplitAtQuotes [RUSTICL]
        "A quote inside a build option starts a new word"
        => "Such an option is refused";
    OwnCacheOverlooksHeaders [RUSTICL]
        "Its own cache gives a stale kernel after a header changes"
        => "A build that reads files gets a `-D` option that tells it from earlier ones";
    ArgumentInfoBreaksEmptyKernels [NVIDIA]
        "Asked to describe a kernel that has no parameters, the compiler emits bad PTX"
        => "The program is built again without descriptions";
    LogIgnoresLineDirectives [NVIDIA, OCLGRIND]
        "The compiler's log counts lines without regard to `#line`"
        => "Its positions are changed to those that `#line` gives";
    ReportsQuoteWrongLines [OCLGRIND]
        "After a `#line`, its report of an invalid access or a race names the right line and quotes another"
        => "The source follows a skipped copy of its lines, each at the place of its number";
    ImagesAreLostInFunctions [RUSTICL.since(23)]
        "If a kernel passes an image to a function, the compiler can crash, or the kernel writes nothing"
        => "Every function of a source with images is marked `always_inline`";
    LinkerWantsOneSpirvVersion [RUSTICL]
        "Parts of one program get different SPIR-V versions, and then do not link"
        => "They are compiled again with a function that brings all to one version";
    EmptyProgramIsNotBuilt [RUSTICL.before(25)]
        "A program without kernels is said not to be built, and asking for its binary aborts"
        => "It is said to have no kernels, and its binary is not asked for";
    SubDevicesAreListedAsTheirRoot [POCL]
        "A context or program of sub-devices lists their root device instead, with one binary for all"
        => "The sub-devices are listed, and each gets that binary";
    ImageCommandsCrashOnSubDevices [POCL]
        "Reading, writing, filling, copying or mapping an image on a sub-device's queue crashes"
        => "It is refused. Kernels there can use images, and a queue of the root device can do the rest";
    QueuesDoNotRetainSubDevices [POCL]
        "Releasing a sub-device crashes the commands that are still on its queues, or have only just ended"
        => "Sub-devices are never released, and cutting a device the same way again gives the same ones";
    SeparateCompilationCrashes [POCL_REMOTE]
        "Linking crashes the client, and headers in memory are not found"
        => "Both are refused";
    ImageLayersAreLost [POCL_REMOTE]
        "Only the first layer of an image array is transferred"
        => "Image arrays are refused";
    BinaryTakesAnotherCompile [POCL]
        "Giving a program's binary compiles every kernel again"
        => "The cache stores at `flush`. At its drop it stores only small programs whose kernels have all been launched";
    CreatingKernelCompilesIt [RUSTICL.before(25)]
        "A kernel is compiled when it is created, which can take seconds, or crash on an unused one"
        => "The cache creates no kernel, and stores the signatures of those that the user created";
    ProcessesShareUnpackedBinaries [POCL]
        "With `POCL_KERNEL_CACHE=0`, processes that load one binary delete each other's files"
        => "The cache builds from source";
    ConfigVariablesChangeTheBuild [INTEL]
        "`CL_CONFIG_*` and other variables, and the file `cl.cfg`, change what the compiler makes"
        => "They are part of the cache's key";
    PoclVariablesChangeTheBuild [POCL]
        "Many `POCL_*` variables change what the compiler makes"
        => "They are part of the cache's key";
    OclgrindVariablesChangeTheBuild [OCLGRIND]
        "Some `OCLGRIND_*` variables change what the compiler makes"
        => "They are part of the cache's key";
    TimeStampsAreTicks [APPLE]
        "By its users' reports, an event's time stamps count ticks of the system's clock, which on Apple's processors last about 42 ns"
        => "They are scaled to nanoseconds by `mach_timebase_info`";
    ListsNoDeviceUntilEnabled [RUSTICL]
        "It lists no device unless `RUSTICL_ENABLE` names its Mesa driver"
        => "The report and the errors say so";
}

// These remedies cost nothing, so every driver gets them and no code asks for them by name.
on_every_driver! {
    [INTEL, POCL]
        "On an out-of-order queue, a marker or a barrier with a wait list can pass an earlier barrier"
        => "That barrier is added to the list";
    [RUSTICL]
        "Releasing a queue does not start its commands"
        => "Dropping the last `Queue` flushes it";
    [NVIDIA, OCLGRIND, POCL]
        "On an out-of-order queue, a blocking transfer may wait for commands that it does not depend on"
        => "Blocking transfers and mappings go to a private queue, after the commands that they depend on";
    [NVIDIA, OCLGRIND, RUSTICL]
        "An event's callback can hang the driver, or never comes for a failed command"
        => "No callback is set: a thread of ours polls the events that are awaited";
    [INTEL, NVIDIA, RUSTICL]
        "A blocking write may return before other queues can see its bytes, and a blocking call may keep other threads from the queue"
        => "No call blocks as it enqueues: its event is waited for";
    [RUSTICL]
        "A buffer's destructor callback is called while a launch still uses its host memory"
        => "That memory is also kept until the buffer's commands have ended";
    [INTEL]
        "Some copies between disjoint parts of one object are refused as overlapping"
        => "They go through a temporary buffer";
    [POCL, RUSTICL]
        "Commands on a 1D buffer image crash, or write the wrong pixels"
        => "They go to its buffer";
    [POCL]
        "A launch with too much local memory aborts"
        => "It is refused";
    [POCL, OCLGRIND]
        "With no work-group size given, the one that a kernel requires is not used"
        => "It is passed";
    [OCLGRIND]
        "A kernel that calls an undefined function builds, and is then said not to exist"
        => "The error gives the likely cause";
    [NVIDIA]
        "Asking a program without kernels for their names crashes"
        => "They are counted first";
    [POCL.before(7)]
        "A program's list of binary sizes leaves out the devices that it was not built for"
        => "They get a size of zero";
    [NVIDIA]
        "Buffers larger than `CL_DEVICE_MAX_MEM_ALLOC_SIZE` work"
        => "Only the size of the whole memory is enforced";
    [NVIDIA]
        "Where there is no LUID, the answer is stale memory"
        => "It reads as zeros";
}
