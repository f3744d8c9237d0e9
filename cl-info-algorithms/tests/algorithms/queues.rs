//! Order, waiting, threads and temporaries.

use crate::device::driver_is;
use crate::inputs::Random;
use crate::rig::*;
use crate::skip::skip;
use cl_info::Queue;
use cl_info::event::UserEvent;
use cl_info_algorithms::Algorithms;

fn new_queue() -> Queue {
    Queue::builder(env().context(), env().device()).build().unwrap()
}

/// Sorts and then scans in place, with no wait between them.
fn chain(algorithms: &Algorithms, queue: &Queue, seed: u64) {
    let mut random = Random(seed);
    let mut x = Vec::from_iter((0..most_len() / 3).map(|_| random.below(9) as f32));
    let on_x = buffer(&x);
    algorithms.sort(queue, &on_x).unwrap();
    algorithms.inclusive_scan(queue, &on_x, &on_x).unwrap();
    x.sort_by(f32::total_cmp);
    (1..x.len()).for_each(|i| x[i] += x[i - 1]);
    assert!(on_x.to_vec(queue).unwrap() == x);
}

#[test]
fn calls_keep_their_order_on_an_out_of_order_queue() {
    match Queue::builder(env().context(), env().device()).out_of_order(true).build() {
        Ok(queue) => (0..3).for_each(|seed| chain(algorithms(), &queue, seed)),
        Err(error) if error.is_unsupported() => skip(error),
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn threads_share_the_algorithms_with_one_queue_or_their_own() {
    std::thread::scope(|scope| {
        for seed in 0..3 {
            scope.spawn(move || {
                chain(algorithms(), queue(), seed);
                chain(algorithms(), &new_queue(), seed);
            });
        }
    });
}

#[test]
fn calls_that_return_nothing_do_not_wait_and_reuse_their_temporaries() {
    let (algorithms, queue) = (Algorithms::new(env()).unwrap(), new_queue());
    let len = most_len() / 2;
    let (x, total) = (buffer(&vec![1.0_f32; len]), output(1));
    let step = || {
        algorithms.sort(&queue, &x).unwrap();
        algorithms.sum_into(&queue, &x, &total).unwrap();
        algorithms.pool().held()
    };
    let held = step();
    assert!(held >= 4 * len);
    queue.finish().unwrap();

    let gate = UserEvent::new(env().context()).unwrap();
    queue.after(&[&gate]).barrier().unwrap();
    assert_eq!([step(), step(), step()], [held; 3]);
    gate.complete().unwrap();
    assert_eq!(total.to_vec(&queue).unwrap(), [len as f32]);
}

#[test]
fn a_sort_stays_in_its_buffer_while_another_queue_changes_the_keys() {
    if driver_is(&["oclgrind", "strict"])
        || algorithms().strategy() == cl_info_algorithms::Strategy::Nvidia
    {
        return skip("this driver does not let two queues race on a sub-buffer");
    }
    let (len, other) = (most_len(), new_queue());
    let whole = output::<f32>(3 * len);
    let (keys, rest) = (whole.sub_buffer(..len).unwrap(), read(&whole).split_off(len));
    for _ in 0..5 {
        algorithms().sort(queue(), &keys).unwrap();
        queue().flush().unwrap();
        for bits in [0, !0 >> 1, !0].repeat(4) {
            keys.fill(&other, .., f32::from_bits(bits)).unwrap().wait().unwrap();
        }
    }
    assert!(read(&whole)[len..] == rest);
}
