//! The default device and selectors, on machines that are described and not present.

use cl_info::Selector;
use cl_info::environment::{Choices, best_device};
use cl_info::profile::Profile;
use serde_json::{Value, json};

/// `more` has parameters less their `CL_DEVICE_`.
fn gpu(name: &str, units: u32, clock: u32, more: Value) -> Value {
    let mut info = json!({
        "CL_DEVICE_NAME": name, "CL_DEVICE_TYPE": ["CL_DEVICE_TYPE_GPU"],
        "CL_DEVICE_MAX_COMPUTE_UNITS": units, "CL_DEVICE_MAX_CLOCK_FREQUENCY": clock,
        "CL_DEVICE_VERSION": "OpenCL 3.0", "CL_DEVICE_HOST_UNIFIED_MEMORY": false,
    });
    for (key, value) in more.as_object().unwrap() {
        info[format!("CL_DEVICE_{key}")] = value.clone();
    }
    json!({"info": info})
}

fn plain(name: &str, units: u32, clock: u32) -> Value {
    gpu(name, units, clock, json!({}))
}

fn nvidia(name: &str, units: u32, clock: u32, (major, minor): (u32, u32)) -> Value {
    let more = json!({"COMPUTE_CAPABILITY_MAJOR_NV": major, "COMPUTE_CAPABILITY_MINOR_NV": minor});
    gpu(&format!("NVIDIA {name}"), units, clock, more)
}

fn machine(platforms: &[&[&Value]]) -> Profile {
    let platforms =
        Value::from_iter(platforms.iter().map(|all| json!({"info": {}, "devices": all})));
    json!({"format": 1, "partial": true, "platforms": platforms}).to_string().parse().unwrap()
}

/// In either order.
#[track_caller]
fn assert_wins(winner: &Value, loser: &Value) {
    for (machine, at) in
        [(machine(&[&[winner], &[loser]]), 0), (machine(&[&[loser], &[winner]]), 1)]
    {
        let best = best_device(&Vec::from_iter(machine.devices()));
        assert_eq!(best.value, Some(at), "{}\n{winner}\n{loser}", best.reason);
    }
}

#[test]
fn estimates_are_near_the_makers_figures() {
    for (device, teraflops) in [
        (nvidia("GeForce GTX 680", 8, 1058, (3, 0)), 3.2),
        (nvidia("GeForce RTX 2080 Ti", 68, 1545, (7, 5)), 13.4),
        (plain("GeForce RTX 2080 Ti", 68, 1545), 13.4),
        (nvidia("A100", 108, 1410, (8, 0)), 19.5),
        (nvidia("GeForce RTX 4090", 128, 2520, (8, 9)), 82.6),
        (plain("gfx906", 60, 1750), 13.4),
        (plain("gfx1030", 40, 2250), 23.0),
        (plain("AMD Radeon RX 6900 XT (radeonsi, navi21)", 80, 2250), 23.0),
        (plain("gfx1100", 48, 2500), 61.4),
        (plain("AMD Radeon RX 7900 XTX (radeonsi, navi31)", 96, 2500), 61.4),
        (plain("gfx942:sramecc+", 304, 2100), 163.4),
        (plain("Intel(R) Arc(TM) A770 Graphics", 512, 2400), 19.7),
        (plain("Mesa Intel(R) Arc(tm) A770 Graphics (DG2)", 32, 2400), 19.7),
        (plain("Intel(R) Arc(TM) B580 Graphics", 160, 2850), 14.6),
        (plain("Apple M1", 8, 1278), 2.6),
        (plain("MUSA GEN1-104", 32, 1800), 14.4),
        (plain("MTT S3000", 32, 1900), 15.2),
        (gpu("Graphics", 32, 1800, json!({"VENDOR_ID": 0x1ed5})), 14.4),
    ] {
        let machine = machine(&[&[&device]]);
        let estimate = Choices::new(machine.devices().next().unwrap()).throughput();
        assert!((estimate.value / 1000.0 / teraflops - 1.0).abs() < 0.05, "{estimate:?} {device}");
    }
}

#[test]
fn the_default_is_the_device_that_its_owner_would_pick() {
    let (laptop, small) =
        (nvidia("RTX 3050", 16, 1500, (8, 6)), nvidia("GTX 1650", 14, 1665, (7, 5)));
    let shared = json!({"HOST_UNIFIED_MEMORY": true});
    let iris = gpu("Intel(R) Iris(R) Xe Graphics", 96, 1300, shared.clone());
    let cpu =
        gpu("AMD Ryzen 9 with Radeon Graphics", 32, 5000, json!({"TYPE": ["CL_DEVICE_TYPE_CPU"]}));
    for (winner, loser) in [
        (
            &nvidia("RTX 4070", 46, 2475, (8, 9)),
            &plain("Intel(R) Arc(TM) A380 Graphics", 128, 2450),
        ),
        (&nvidia("H100", 132, 1980, (9, 0)), &plain("Intel(R) Arc(TM) B580 Graphics", 160, 2850)),
        (&plain("Intel(R) Arc(TM) A770 Graphics", 512, 2400), &small),
        (&plain("gfx1100", 48, 2500), &nvidia("RTX 3080", 68, 1710, (8, 6))),
        // Built-in GPUs whose drivers deny it.
        (&laptop, &plain("gfx90c", 28, 2000)),
        (&small, &plain("gfx1103", 6, 2800)),
        (&small, &plain("AMD Radeon 780M (radeonsi, phoenix)", 12, 2800)),
        (&nvidia("MX250", 3, 1582, (6, 1)), &plain("Intel(R) Iris(R) Plus Graphics", 64, 1100)),
        // A card whose driver claims it.
        (&gpu("gfx1032", 14, 2490, shared), &small),
        (&iris, &nvidia("GT 710", 1, 954, (3, 5))),
        (&plain("Example GPU", 64, 1500), &iris),
        (&laptop, &plain("Example GPU", 32, 1500)),
        (&plain("MUSA GEN1-104", 32, 1800), &laptop),
        // A card of an unknown vendor that tells the size of its warps.
        (
            &gpu("Example GPU", 32, 1500, json!({"PREFERRED_WORK_GROUP_SIZE_MULTIPLE": 128})),
            &laptop,
        ),
        (&gpu("Example GPU", 40, 1500, json!({"WARP_SIZE_NV": 64})), &laptop),
        (&plain("QUALCOMM Adreno(TM) 740", 6, 1), &cpu),
        (&cpu, &plain("llvmpipe (LLVM 15.0.6, 256 bits)", 64, 5000)),
    ] {
        assert_wins(winner, loser);
    }
}

#[test]
fn of_two_drivers_for_one_gpu_the_more_capable_wins() {
    let at = |bus| json!({"domain": 0, "bus": bus, "device": 0, "function": 0});
    let old = |name, units, more: Value| {
        let mut all = json!({"VERSION": "OpenCL 1.1 Mesa", "IMAGE_SUPPORT": false});
        all.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        gpu(name, units, 2700, all)
    };
    let by_name = gpu("gfx1032", 14, 2490, json!({"BOARD_NAME_AMD": "AMD Radeon RX 6600"}));
    assert_wins(&by_name, &old("AMD Radeon RX 6600 (navi23, LLVM 15)", 28, json!({})));
    let memory = json!({"GLOBAL_MEM_SIZE": 8_u64 << 30});
    assert_wins(
        &gpu("gfx1032", 14, 2490, memory.clone()),
        &old("AMD DIMGREY_CAVEFISH", 28, memory),
    );
    let by_place = gpu("gfx1032", 14, 2490, json!({"PCI_BUS_INFO_KHR": at(3)}));
    assert_wins(&by_place, &old("AMD Radeon RX 6600", 28, json!({"PCI_BUS_INFO_KHR": at(3)})));
    assert_wins(&old("AMD Radeon RX 6600", 28, json!({"PCI_BUS_INFO_KHR": at(4)})), &by_place);
}

#[test]
fn selectors_take_positions_pci_addresses_and_uuids() {
    let khronos =
        json!({"PCI_BUS_INFO_KHR": {"domain": 1, "bus": 0x3b, "device": 0, "function": 0}});
    let nv = json!({"PCI_BUS_ID_NV": 0xc1, "PCI_SLOT_ID_NV": 17, "PCI_DOMAIN_ID_NV": 0,
                    "UUID": "8932f937-d72c-4106-c12f-20bd9faed9f6"});
    let topology = json!({"kind": "CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD", "bus": 0x83, "device": 0, "function": 0});
    let amd = json!({"TOPOLOGY_AMD": topology, "UUID": "31326162-3334-6364-3536-656637383930"});
    let devices = [("GTX 1080", khronos), ("RTX 3090", nv), ("gfx1031", amd)];
    let [first, second, third] = devices.map(|(name, more)| gpu(name, 1, 1, more));
    let machine = machine(&[&[&first], &[], &[&second, &third]]);
    let pick = |text: &str| {
        let picked = machine.select(&text.parse::<Selector>().unwrap());
        picked.map(|it| Vec::from_iter(it.devices().map(|it| it.name().unwrap())).join(", "))
    };
    for (texts, name) in [
        (&["0", "00", "0:0", "108", "0001:3b:00.0", "3B:00.0", "pci@0001:3b:00.0"][..], "GTX 1080"),
        (&["1", "2:0", "3090", "00000000:C1:02.1", "GPU-8932f937"], "RTX 3090"),
        (&["8932f937-d72c-4106-c12f-20bd9faed9f6", "8932F937D72C4106C12F20BD9FAED9F6"], "RTX 3090"),
        (&["2", "83:00.0", "0000:83:00.0", "0000:83:00", "GPU-12ab34cd56ef7890"], "gfx1031"),
    ] {
        texts.iter().for_each(|text| assert_eq!(pick(text).unwrap(), name, "{text}"));
    }
    for (text, listed) in [
        ("3", "2:1 gfx1031 (position 2)"),
        ("80", "0:0 GTX 1080 (position 0)"),
        ("0000:3b:00.0", "GTX 1080 (0001:3b:00.0)"),
        ("GPU-00000000", "GTX 1080 (no UUID)"),
    ] {
        let error = pick(text).unwrap_err().to_string();
        assert!(error.contains(listed), "{error}");
    }
    assert!(machine.anonymized().select(&"00:00.0".parse().unwrap()).is_err());
}
