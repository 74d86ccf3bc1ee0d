on midnight: ring bell
