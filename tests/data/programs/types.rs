// Fields through a reference and a slice.
#![crate_type = "cdylib"]
#![no_std]

#[repr(C)]
pub struct Order {
    id: u64,
    price: u64,
    quantity: u64,
}

#[no_mangle]
pub fn by_reference(order: &mut Order) {
    order.price = 1;
}

#[no_mangle]
pub fn by_slice(orders: &[Order], i: usize) -> u64 {
    if i < orders.len() { orders[i].quantity } else { 0 }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
