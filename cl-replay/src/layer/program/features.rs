//! The parts of OpenCL C that a device may lack, and the names that use each.

use crate::boundary::Outcome;
use crate::layer::session::{Session, V1_1, V1_2, V2_0};
use crate::layer::violation::Site;
use cl_info::spec::{FpConfig, Param, device};
use cl_info::{Status, Version};

pub struct Feature {
    /// Part of an identifier.
    pub name: &'static str,
    /// What a program that uses it asks for.
    asked: &'static str,
    param: &'static Param,
    pub is_there: fn(&Session) -> bool,
    /// Those that a compiler defines if it is there.
    pub macros: &'static str,
    /// Its types and functions. Each `{a,b}` stands for all of its choices.
    pub words: &'static str,
    /// Where hiding it takes time to compile: a word without which a source cannot use it.
    pub keyword: Option<&'static str>,
    /// It is no part of OpenCL C 1.x, where programs may use its names for themselves.
    pub is_new: bool,
    /// If it can be used without any of its names: what that gives in the device's OpenCL C 1.x.
    pub error_in_1_x: Option<&'static str>,
    /// What the error of a host that lacks it too would hold.
    signs: &'static [&'static str],
    /// The SPIR-V capabilities that need it.
    pub capabilities: &'static [u32],
}

const PLAIN: Feature = Feature {
    name: "",
    asked: "",
    param: device::EXTENSIONS.param(),
    is_there: |_| true,
    macros: "",
    words: "",
    keyword: None,
    is_new: false,
    error_in_1_x: None,
    signs: &[],
    capabilities: &[],
};

const NEW: Feature = Feature { param: device::OPENCL_C_FEATURES.param(), is_new: true, ..PLAIN };

pub static FEATURES: [Feature; 15] = [
    Feature {
        name: "fp64",
        asked: "double (cl_khr_fp64)",
        is_there: |session| {
            let device = session.device;
            (device.supports("cl_khr_fp64") || device.supports("cl_amd_fp64"))
                && !device.double_fp_config().is_ok_and(|config| config == FpConfig::empty())
        },
        macros: "cl_khr_fp64 cl_amd_fp64 __opencl_c_fp64 FP_FAST_FMA",
        words: "{,as_}double{,2,3,4,8,16} convert_double{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn} atomic_double",
        signs: &["cl_khr_fp64"],
        capabilities: &[10],
        ..PLAIN
    },
    Feature {
        name: "fp16",
        asked: "arithmetic in half (cl_khr_fp16)",
        is_there: |session| session.device.supports("cl_khr_fp16"),
        macros: "cl_khr_fp16 __opencl_c_fp16 FP_FAST_FMA_HALF",
        words: "half{2,3,4,8,16} as_half{,2,3,4,8,16} convert_half{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}",
        signs: &["cl_khr_fp16", "half' is not allowed", "half' (aka"],
        keyword: Some("half"),
        capabilities: &[9],
        ..PLAIN
    },
    Feature {
        name: "int64",
        asked: "long on an embedded device (cles_khr_int64)",
        is_there: |session| {
            !session.device.profile().is_ok_and(|profile| profile == "EMBEDDED_PROFILE")
                || session.device.supports("cles_khr_int64")
                || session.lists_feature("__opencl_c_int64")
        },
        macros: "__opencl_c_int64",
        words: "{,as_}{long,ulong}{,2,3,4,8,16} convert_{long,ulong}{,2,3,4,8,16}{,_sat}{,_rte,_rtz,_rtp,_rtn}",
        ..PLAIN
    },
    Feature {
        name: "atomics64",
        asked: "64-bit atomics (cl_khr_int64_base_atomics)",
        is_there: |session| session.device.supports("cl_khr_int64_base_atomics"),
        macros: "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics",
        words: "atomic_{long,ulong}",
        keyword: Some("atom"),
        capabilities: &[12],
        ..PLAIN
    },
    Feature {
        name: "images",
        asked: "images",
        param: device::IMAGE_SUPPORT.param(),
        is_there: Session::has_images,
        macros: "__IMAGE_SUPPORT__ __opencl_c_images __opencl_c_3d_image_writes \
                 __opencl_c_read_write_images cl_khr_3d_image_writes cl_khr_depth_images",
        words: "image{1d,1d_array,1d_buffer,2d,2d_array,2d_depth,2d_array_depth,3d}_t sampler_t",
        capabilities: &[13],
        ..PLAIN
    },
    Feature {
        name: "subgroups",
        asked: "sub-groups (cl_khr_subgroups)",
        is_there: Session::has_sub_groups,
        macros: "cl_khr_subgroups cl_intel_subgroups __opencl_c_subgroups",
        words: "get_{sub_group_size,max_sub_group_size,num_sub_groups,enqueued_num_sub_groups} \
                get_sub_group_{id,local_id} sub_group_{barrier,all,any,broadcast,ballot,elect} \
                sub_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max} \
                {,intel_}sub_group_shuffle{,_xor,_up,_down}",
        ..PLAIN
    },
    Feature {
        name: "collectives",
        asked: "work-group functions (__opencl_c_work_group_collective_functions)",
        is_there: |session| {
            session.has_c_2_0()
                || session.lists_feature("__opencl_c_work_group_collective_functions")
        },
        macros: "__opencl_c_work_group_collective_functions",
        words: "work_group_{all,any,broadcast} work_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}",
        ..NEW
    },
    Feature {
        name: "generic",
        asked: "the generic address space (__opencl_c_generic_address_space)",
        is_there: |session| {
            session.has_c_2_0() || session.lists_feature("__opencl_c_generic_address_space")
        },
        macros: "__opencl_c_generic_address_space",
        words: "to_{global,local,private} get_fence __generic",
        error_in_1_x: Some("changes address space"),
        capabilities: &[38],
        ..NEW
    },
    Feature {
        name: "globals",
        asked: "variables at program scope (__opencl_c_program_scope_global_variables)",
        is_there: |session| {
            session.has_c_2_0()
                || session.lists_feature("__opencl_c_program_scope_global_variables")
        },
        macros: "__opencl_c_program_scope_global_variables",
        error_in_1_x: Some("constant address space"),
        ..NEW
    },
    Feature {
        name: "pipes",
        asked: "pipes (__opencl_c_pipes)",
        is_there: Session::has_pipes,
        macros: "__opencl_c_pipes",
        words: "{,reserve_,commit_}{read,write}_pipe get_pipe_{num,max}_packets",
        capabilities: &[17],
        ..NEW
    },
    Feature {
        name: "enqueue",
        asked: "launches from a kernel (__opencl_c_device_enqueue)",
        is_there: |session| session.device.max_on_device_queues().is_ok_and(|count| count > 0),
        macros: "__opencl_c_device_enqueue",
        words: "enqueue_{kernel,marker} get_default_queue",
        capabilities: &[19],
        ..NEW
    },
    Feature {
        name: "printf",
        asked: "printf (OpenCL C 1.2)",
        param: device::OPENCL_C_VERSION.param(),
        is_there: |session| {
            let extensions = ["cl_amd_printf", "cl_arm_printf", "cl_intel_printf"];
            session.takes_language(V1_2)
                || session.profile_extensions().any(|name| extensions.contains(&name))
        },
        words: "printf",
        ..PLAIN
    },
    Feature {
        name: "version_1_1",
        asked: "parts of OpenCL C 1.1",
        param: device::OPENCL_C_VERSION.param(),
        is_there: |session| session.takes_language(V1_1),
        words: "{char,uchar,short,ushort,int,uint,long,ulong,float}3 v{load,store}3 get_global_offset \
                async_work_group_strided_copy shuffle{,2} {min,max}mag \
                atomic_{add,sub,xchg,inc,dec,cmpxchg,min,max,and,or,xor}",
        ..PLAIN
    },
    Feature {
        name: "version_1_2",
        asked: "parts of OpenCL C 1.2",
        param: device::OPENCL_C_VERSION.param(),
        is_there: |session| session.takes_language(V1_2),
        words: "popcount image{1d,1d_array,1d_buffer,2d_array}_t get_image_array_size",
        error_in_1_x: Some("storage class specifier"),
        ..PLAIN
    },
    Feature {
        name: "c11",
        asked: "parts of OpenCL C 2.0",
        param: device::OPENCL_C_VERSION.param(),
        is_there: |session| session.device_version() >= V2_0,
        words: "atomic_{load,store,exchange,compare_exchange_strong,compare_exchange_weak}{,_explicit} \
                atomic_fetch_{add,sub,or,xor,and,min,max}{,_explicit} atomic_{init,work_item_fence} \
                work_group_barrier get_{global,local}_linear_id get_enqueued_local_size ctz",
        ..NEW
    },
];

/// What any other use of a language newer than `version` counts as.
pub fn newer_than(version: Version) -> &'static Feature {
    let [.., version_1_2, version_2_0] = &FEATURES;
    if version < V1_2 { version_1_2 } else { version_2_0 }
}

impl Feature {
    /// How the names start that take the place of its own.
    pub fn marker(&self) -> String {
        format!("this_device_lacks_{}_", self.name)
    }

    /// The first line of a failed build's log that shows a use of it.
    pub fn use_in<'a>(&self, log: &'a str) -> Option<&'a str> {
        let marker = self.marker();
        log.lines().find(|line| {
            // A compiler's guess at what was meant can be another feature's marker.
            let said = line.split("did you mean").next().unwrap_or_default();
            ["error", "Error", "symbol"].iter().any(|word| said.contains(word))
                && (said.contains(&marker) || self.signs.iter().any(|sign| said.contains(sign)))
        })
    }

    /// Reports a use of it. It fails unless the run only warns.
    pub fn report(&self, session: &Session, site: Site<'_>, status: Status) -> Outcome {
        session.report(session.violation(site, self.param, self.asked, status))
    }
}

impl Session {
    pub(super) fn lacking_features(&self) -> impl Iterator<Item = &'static Feature> {
        FEATURES.iter().filter(|feature| !(feature.is_there)(self))
    }

    pub(super) fn lists_feature(&self, name: &str) -> bool {
        self.device.opencl_c_features().is_ok_and(|all| all.iter().any(|it| it.name == name))
    }

    /// OpenCL C 2.0 has no optional features.
    pub(super) fn has_c_2_0(&self) -> bool {
        self.takes_language(V2_0)
    }
}

/// Every word that a pattern such as `a{,2}_{x,y}` stands for.
pub fn expand(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    choices.split(',').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}
