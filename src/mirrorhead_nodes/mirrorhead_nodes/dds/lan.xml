<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on the local network: shared memory within a machine, and UDP between machines. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shared_memory</transport_id>
      <type>SHM</type>
      <maxMessageSize>4194304</maxMessageSize>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>lan</transport_id>
      <type>UDPv4</type>
      <!-- One datagram a packet: lost IP fragments would fill the kernel's queue for 30 s. -->
      <maxMessageSize>1400</maxMessageSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="mirrorhead" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>shared_memory</transport_id>
        <transport_id>lan</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
