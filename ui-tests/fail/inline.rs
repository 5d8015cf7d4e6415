use logevent::info;

struct Opaque;

fn main() {
    let (zone, pods) = ("a", vec![1]);
    info!(); //~
    info!(value = Opaque, "m"); //~
    info!(values = vec![Opaque], "m"); //~
    info!(value = %Opaque, "m"); //~
    info!(value = ?Opaque, "m"); //~
    info!("drained", zone = zone); //~
    info!("drained {}", zone, %zone); //~
    info!("drained {} {}", zone); //~
    info!(pods.len(), "m"); //~
    info!(%pods.len(), "m"); //~
    info!(zone "m"); //~
    info!(zone = , "m"); //~
    info!(%zone = 1, "m"); //~
    info!(instance-type = 1, "m"); //~
    info!(zone: "a", "m"); //~
    info!(targte: "a", "m"); //~
    info!(zone, target: "a", "m"); //~
    info!(target: "a", target: "b", "m"); //~
    info!(missing, "m"); //~
}
