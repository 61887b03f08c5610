"""What a proof hands over, and the independent checks that it passes before a spec is called true."""
